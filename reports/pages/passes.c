// Where the compiler spent its time.
#include "reports/analysis/passes.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>

enum { MOST_PASSES = 10 };

// GCC prints hundredths of a second, so "10.0 ms" would claim too much.
static const char *say_time(Document *document, double seconds)
{
    return fabs(seconds) < 0.9995 ? say(document, "%.0f ms", 1000 * seconds)
                                  : say_seconds(document, seconds);
}

void pass_shares_add(Document *document, const GArray *passes, const GArray *shares)
{
    g_autoptr(GArray) ranked = figures_ranked(passes);
    Block *table = document_table(document, "lrr");
    block_add(table, "pass", "time", "share", NULL);
    for (guint i = 0; i < MIN(ranked->len, MOST_PASSES); i++) {
        const Figure *pass = &g_array_index(ranked, Figure, i);
        const double share = figures_find(shares, pass->name);
        if (pass->value > 0)
            block_add(table, code(document, pass->name), say_time(document, pass->value),
                      isfinite(share) ? say(document, "%.0f%%", 100 * share) : "-", NULL);
    }
    if (block_is_empty(table))
        document_paragraph(document, "No pass took as much as the timer's step of 10 ms.");
}

void passes_add(Document *document, const GArray *changes)
{
    Block *table = document_table(document, "lrrr");
    block_add(table, "pass", "before", "after", "change", NULL);
    for (guint i = 0, shown = 0; i < changes->len && shown < MOST_PASSES; i++) {
        const PassChange *pass = &g_array_index(changes, PassChange, i);
        const double change = pass->seconds - pass->base_seconds;
        if (!pass_change_beyond_noise(pass))
            continue;
        shown++;
        block_add(table, code(document, pass->name), say_time(document, pass->base_seconds),
                  say_time(document, pass->seconds),
                  say(document, "%s%s", change > 0 ? "+" : "", say_time(document, change)), NULL);
    }
    if (block_is_empty(table))
        document_paragraph(document,
                           "No pass changed by more than the error of the compiler's timer.");
}

const char *say_pass_cause(Document *document, const GArray *changes)
{
    g_autoptr(GArray) blamed = passes_to_blame(changes);
    if (blamed->len == 0)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    array_for_each (const PassChange, pass, blamed)
        g_ptr_array_add(names, (gpointer)code(document, pass->name));
    const PassChange all = passes_sum(changes), culprits = passes_sum(blamed);
    const double part =
        (culprits.seconds - culprits.base_seconds) / (all.seconds - all.base_seconds);
    return say(document, "%s %s for %s of the %s (%s to %s).",
               say_list(document, names, "and", names->len),
               names->len == 1 ? "accounts" : "together account", say_part(document, part),
               all.seconds > all.base_seconds ? "growth" : "saving",
               say_time(document, culprits.base_seconds), say_time(document, culprits.seconds));
}
