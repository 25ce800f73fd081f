// What the compiler says of its own work: where it spent its time, and LLVM's statistics.
#include "reports/analysis/passes.h"
#include "reports/pages/figures.h"

#include <math.h>

enum { MOST_PASSES = 10, MOST_BOOKKEEPING = 6 };

// GCC prints hundredths of a second, so "10.0 ms" would claim too much.
static const char *say_time(Document *document, double seconds)
{
    return fabs(seconds) < 0.9995 ? say(document, "%.0f ms", 1000 * seconds)
                                  : say_seconds(document, seconds);
}

void passes_add(Document *document, const GArray *changes)
{
    Block *table = document_table(document, "lrrr");
    block_add(table, "pass", "before", "after", "change");
    guint shown = 0;
    array_for_each (const PassChange, pass, changes) {
        const double change = pass->seconds - pass->base_seconds;
        if (pass_change_beyond_noise(pass) && shown++ < MOST_PASSES)
            block_add(table, code(document, pass->name), say_time(document, pass->base_seconds),
                      say_time(document, pass->seconds),
                      say(document, "%s%s", change > 0 ? "+" : "", say_time(document, change)));
    }
    if (shown == 0)
        document_paragraph(document,
                           "No pass changed by more than the error of the compiler's timer.");
}

const char *say_pass_cause(Document *document, const GArray *changes)
{
    g_autoptr(GArray) blamed = passes_to_blame(changes);
    if (blamed->len == 0)
        return NULL;
    Block *names = document_draft(document);
    array_for_each (const PassChange, pass, blamed)
        block_add(names, code(document, pass->name));
    const PassChange all = passes_sum(changes), culprits = passes_sum(blamed);
    const double part =
        (culprits.seconds - culprits.base_seconds) / (all.seconds - all.base_seconds);
    const char *verb = blamed->len == 1 ? "accounts" : "together account";
    return say(document, "%s %s for %s of the %s (%s to %s).", block_join(names, "and", G_MAXUINT),
               verb, say_part(document, part), all.seconds > all.base_seconds ? "growth" : "saving",
               say_time(document, culprits.base_seconds), say_time(document, culprits.seconds));
}

void statistics_add(Document *document, const GArray *before, const GArray *after)
{
    g_autoptr(GArray) changes = statistics_compare(before, after);
    Block *table = document_table(document, before ? "rrrl" : "rl");
    if (before)
        block_add(table, "before", "after", "change", "statistic");
    else
        block_add(table, "count", "statistic");
    guint others = 0;
    array_for_each (const StatisticChange, row, changes) {
        if (row->kind == STATISTIC_BOOKKEEPING &&
            (row->count == row->base_count || ++others > MOST_BOOKKEEPING))
            continue;
        const double ratio = row->base_count > 0 ? row->count / row->base_count : NAN;
        if (before)
            block_add(table, say_count(document, row->base_count), say_count(document, row->count),
                      say_ratio(document, ratio), code(document, row->name));
        else
            block_add(table, say_count(document, row->count), code(document, row->name));
    }
    document_paragraph(document,
                       "Any spills, reloads and folded stack accesses come first. They count "
                       "places in the code, and cost time only where that runs often.");
}
