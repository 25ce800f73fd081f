#include "runners/binary/part.h"

#include "matrix/each.h"

#include <string.h>

static gboolean is_under(Objects *objects, const Hit *hit, NameTest test, const char *wanted)
{
    for (guint i = 0; i < hit->depth; i++) {
        const CodePlace place = objects_locate(objects, hit->frames[i]);
        const GArray *chain = object_chain(place.object, place.address);
        array_for_each (const InlineFrame, frame, chain)
            if (test(wanted, frame->name))
                return TRUE;
    }
    return FALSE;
}

GPtrArray *part_of_hits(Objects *objects, const GPtrArray *hits, NameTest test, const char *wanted,
                        double *share)
{
    GPtrArray *part = g_ptr_array_new();
    double kept = 0, all = 0;
    pointers_for_each (const Hit, hit, hits) {
        all += hit->samples;
        if (hit->samples && !is_under(objects, hit, test, wanted))
            continue;
        kept += hit->samples;
        g_ptr_array_add(part, (gpointer)hit);
    }
    *share = kept / MAX(all, 1);
    return part;
}

gboolean part_has_word(const char *word, const char *function)
{
    const gsize length = strlen(word);
    for (const char *at = function; *at; at++) {
        const gboolean starts = at == function || !g_ascii_isalpha(at[-1]) ||
                                (g_ascii_islower(at[-1]) && g_ascii_isupper(*at));
        if (starts && g_ascii_strncasecmp(at, word, length) == 0 && !g_ascii_islower(at[length]))
            return TRUE;
    }
    return FALSE;
}
