#include "reports/pages/diff.h"

#include "matrix/each.h"
#include "reports/pages/figures.h"

static void add_statistics(Document *document, const Diff *diff)
{
    document_heading(document, 2, "LLVM statistics");
    statistics_add(document, diff->before ? diff->before->statistics : NULL,
                   diff->after->statistics);
    Block *notes = document_list(document);
    const Transcript *sides[] = {diff->before, diff->after};
    for (int i = 0; i < 2; i++)
        if (sides[i] && sides[i]->statistic_blocks > 1)
            block_say(notes, "The %u blocks of `%s` are summed.", sides[i]->statistic_blocks,
                      sides[i]->name);
}

static gboolean is_compared(const Diff *diff, const PerfProfile *profile)
{
    pointers_for_each (const ProfileChange, change, diff->profiles)
        if (change->before == profile || change->after == profile)
            return TRUE;
    return FALSE;
}

static void add_unpaired(Document *document, Block *list, const Diff *diff, const Transcript *side)
{
    const char *name = code(document, side->name);
    for (TextKind kind = 0; kind < KIND_COUNT; kind++)
        if (transcript_has(side, kind) && !diff_has(diff, kind))
            block_say(list, "Only %s holds `%s` output, so that is left out.", name,
                      text_kind_names[kind]);
    for (guint i = 0; diff->profiles->len && i < side->profiles->len; i++) {
        const PerfProfile *profile = side->profiles->pdata[i];
        if (!is_compared(diff, profile))
            block_say(list, "Only %s has a profile of %s, so that is left out.", name,
                      profile->event ? code(document, profile->event) : "an unnamed event");
    }
}

Document *diff_document(const Diff *diff)
{
    Document *document = document_new();
    const char *after = code(document, diff->after->name);
    if (diff->before) {
        document_say(document,
                     "Before is `%s`, after is %s. Saved text gives no interval, so this is no "
                     "verdict: a difference may be noise between runs, or luck in code layout.",
                     diff->before->name, after);
        Block *list = document_list(document);
        add_unpaired(document, list, diff, diff->before);
        add_unpaired(document, list, diff, diff->after);
    } else {
        document_say(document, "Summary of %s.", after);
    }
    if (diff_has(diff, KIND_PERF_STAT))
        saved_counters_add(document, diff);
    for (guint i = 0; i < diff->profiles->len; i++)
        saved_profile_add(document, diff, diff->profiles->pdata[i]);
    if (diff_has(diff, KIND_TIME_REPORT))
        saved_passes_add(document, diff);
    if (diff_has(diff, KIND_LLVM_STATS))
        add_statistics(document, diff);
    return document;
}
