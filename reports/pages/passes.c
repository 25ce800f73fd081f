// Where the compiler spent its time.
#include "reports/analysis/passes.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>

enum { MOST_PASSES = 10, MOST_CULPRITS = 3 };
// Of the whole change: what each culprit must hold, and what they must hold together.
#define LEAST_PART 0.2
#define LEAST_TOGETHER 0.5
// How much faster than the other passes a culprit must have changed.
#define LEAST_LEAD 2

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

static void add_summary(Document *document, const GArray *passes)
{
    g_autoptr(GArray) shares = figures_ranked(passes);
    const double total = figures_sum(passes);
    for (guint i = 0; i < shares->len; i++)
        g_array_index(shares, Figure, i).value /= total;
    pass_shares_add(document, passes, shares);
}

void passes_add(Document *document, const GArray *before, const GArray *after)
{
    if (!before) {
        add_summary(document, after);
        return;
    }
    g_autoptr(GArray) changes = passes_compare(before, after);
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

// When everything doubles, the largest pass has most of the growth and is still not its cause.
static gboolean stands_out(const PassChange *pass, const PassChange *all)
{
    const double change = pass->seconds - pass->base_seconds;
    const double whole = all->seconds - all->base_seconds;
    const double part = change / whole;
    return pass_change_beyond_noise(pass) && part >= LEAST_PART &&
           part * (all->base_seconds - pass->base_seconds) >=
               LEAST_LEAD * (1 - part) * pass->base_seconds;
}

const char *say_pass_cause(Document *document, const GArray *before, const GArray *after)
{
    if (!before)
        return NULL;
    const PassChange all = {"", figures_sum(before), figures_sum(after)};
    if (!pass_change_beyond_noise(&all))
        return NULL;
    g_autoptr(GArray) changes = passes_compare(before, after);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    PassChange culprits = {0};
    double part = 0;
    for (guint i = 0; i < changes->len && names->len < MOST_CULPRITS && part < LEAST_TOGETHER;
         i++) {
        const PassChange *pass = &g_array_index(changes, PassChange, i);
        if (!stands_out(pass, &all))
            continue;
        g_ptr_array_add(names, (gpointer)code(document, pass->name));
        culprits.base_seconds += pass->base_seconds;
        culprits.seconds += pass->seconds;
        part = (culprits.seconds - culprits.base_seconds) / (all.seconds - all.base_seconds);
    }
    if (part < LEAST_TOGETHER)
        return NULL;
    return say(document, "%s %s for %s of the %s (%s to %s).",
               say_list(document, names, "and", MOST_CULPRITS),
               names->len == 1 ? "accounts" : "together account", say_part(document, part),
               all.seconds > all.base_seconds ? "growth" : "saving",
               say_time(document, culprits.base_seconds), say_time(document, culprits.seconds));
}
