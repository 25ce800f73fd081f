// The passes of a saved -ftime-report, which may be only a few of its rows.
#include "matrix/each.h"
#include "reports/analysis/passes.h"
#include "reports/pages/diff.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>

enum { MOST_NAMED = 5 };
// Wall time this far above CPU time means that the compiler was kept waiting.
#define BUSY_RATIO 1.25
#define BUSY_SECONDS 0.1

static void add_comparison(Document *document, const Diff *diff)
{
    const TimeReport *before = &diff->before->times, *after = &diff->after->times;
    Block *lead = document_paragraph(document, NULL);
    if (!isnan(before->total_seconds + after->total_seconds))
        block_say(lead, "The whole compile time went from %.2f s to %.2f s%s.",
                  before->total_seconds, after->total_seconds,
                  before->total_seconds > 0
                      ? say(document, " (%s)",
                            say_ratio(document, after->total_seconds / before->total_seconds))
                      : "");
    g_autoptr(GArray) changes = passes_compare(diff->base_passes, diff->passes);
    const char *cause = say_pass_cause(document, changes);
    if (cause)
        block_add(lead,
                  before->whole && after->whole
                      ? cause
                      : say(document, "Among the passes compared, %s", cause),
                  NULL);
    if (changes->len == 0 && !(before->whole && after->whole))
        block_add(lead, "The two texts have no pass in common.", NULL);
    else
        passes_add(document, changes);
}

static void add_left_out(Document *document, Block *notes, const Transcript *side,
                         const GArray *compared)
{
    g_autoptr(GArray) ranked = figures_ranked(side->times.passes);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    array_for_each (const Figure, pass, ranked)
        if (isnan(figures_find(compared, pass->name)))
            g_ptr_array_add(names,
                            (gpointer)say(document, "`%s` (%.2f s)", pass->name, pass->value));
    if (names->len)
        block_say(notes, "Listed only in `%s`, and not compared: %s.", side->name,
                  say_list(document, names, "and", MOST_NAMED));
}

static void add_notes(Document *document, Block *notes, const Transcript *side)
{
    const TimeReport *times = &side->times;
    const char *name = code(document, side->name);
    if (times->tables > 1)
        block_say(notes, "The %u tables of %s are summed.", times->tables, name);
    if (!times->whole)
        block_say(notes, "%s %s, so a pass that it does not list may have taken any time.", name,
                  isnan(times->total_seconds) ? "lacks a TOTAL row"
                                              : "has rows that fall short of its TOTAL");
    if (times->unknown_clock)
        block_say(notes,
                  "%s does not say that its times are wall times. Up to GCC 14, the first columns "
                  "are CPU time.",
                  name);
    if (times->total_seconds > BUSY_RATIO * times->cpu_seconds + BUSY_SECONDS)
        block_say(notes,
                  "In %s the compiler ran for only %.2f s of %.2f s. The rest was waiting, which "
                  "these wall times include.",
                  name, times->cpu_seconds, times->total_seconds);
}

void saved_passes_add(Document *document, const Diff *diff)
{
    const TimeReport *times = &diff->after->times;
    document_heading(document, 2, "Compiler passes");
    if (diff->before) {
        add_comparison(document, diff);
    } else {
        if (!isnan(times->total_seconds))
            document_say(document, "The whole compile time is %.2f s.", times->total_seconds);
        if (times->passes->len)
            pass_shares_add(document, times->passes, times->shares);
    }
    Block *notes = document_list(document);
    if (diff->before) {
        add_notes(document, notes, diff->before);
        add_left_out(document, notes, diff->before, diff->base_passes);
    }
    add_notes(document, notes, diff->after);
    add_left_out(document, notes, diff->after, diff->passes);
}
