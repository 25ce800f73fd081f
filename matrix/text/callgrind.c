#include "matrix/text/callgrind.h"

#include <string.h>

GHashTable *address_counts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

AddressCounts *address_counts_at(GHashTable *counts, guint64 address)
{
    if (!g_hash_table_contains(counts, GSIZE_TO_POINTER(address)))
        g_hash_table_insert(counts, GSIZE_TO_POINTER(address), g_new0(AddressCounts, 1));
    return g_hash_table_lookup(counts, GSIZE_TO_POINTER(address));
}

// Saturating, since the file may say anything. Returns what follows the number.
static const char *add_count(gint64 *sum, const char *text)
{
    char *rest = NULL;
    const guint64 count = g_ascii_strtoull(text, &rest, 10);
    *sum += (gint64)MIN(count, (guint64)(G_MAXINT64 - *sum));
    return rest;
}

// The line after "jcnd=TAKEN/EXECUTED" names the branch. The one after "calls=" has the cost of the
// whole call, which is no count of the instruction.
void callgrind_add(GHashTable *counts, const char *text, const char *ending)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    gboolean is_wanted = FALSE;
    const char *before = "";
    for (char **line = lines; *line; before = *line++) {
        if (g_str_has_prefix(*line, "ob="))
            is_wanted = g_str_has_suffix(*line, ending);
        if (!is_wanted || !g_str_has_prefix(*line, "0x") || g_str_has_prefix(before, "calls="))
            continue;
        char *cost = NULL;
        AddressCounts *at = address_counts_at(counts, g_ascii_strtoull(*line, &cost, 16));
        if (g_str_has_prefix(before, "jcnd="))
            add_count(&at->taken, before + strlen("jcnd="));
        // The instructions, the conditional branches, and those of them that were mispredicted.
        add_count(&at->missed, add_count(&(gint64){0}, add_count(&at->executed, cost)));
    }
}
