#include "reports/analysis/passes.h"

#include "matrix/each.h"
#include "matrix/pattern.h"

#include <math.h>
#include <string.h>

#define STEP_SECONDS 0.01
#define LEAST_STEPS 2.5
#define STANDARD_ERRORS 2
// A fine timer is still read only once, on a machine that may have been busy.
#define LEAST_FINE_SECONDS 0.005
#define LEAST_FINE_RATIO 1.5
// Of the whole change: what each culprit must hold, and what they must hold together.
#define LEAST_PART 0.2
#define LEAST_TOGETHER 0.5
// How much faster than the other passes a culprit must have changed.
#define LEAST_LEAD 2
enum { MOST_CULPRITS = 3 };

GArray *figures_union(const GArray *before, const GArray *after)
{
    GArray *all = before ? g_array_copy((GArray *)before) : figures_new();
    array_for_each (const Figure, figure, after)
        figures_add(all, figure->name, 0);
    return all;
}

// In whole microseconds, so that changes which print alike are tied.
static double size_of(const PassChange *change)
{
    return round(1e6 * fabs(change->seconds - change->base_seconds));
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    const PassChange *x = a, *y = b;
    const int by_size = ORDER(size_of(y), size_of(x));
    return by_size ? by_size : strcmp(x->name, y->name);
}

GArray *passes_compare(const GArray *before, const GArray *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(PassChange));
    g_autoptr(GArray) all = figures_union(before, after);
    array_for_each (const Figure, pass, all) {
        // fmax turns NAN into 0.
        const PassChange change = {pass->name,
                                   before ? fmax(figures_find(before, pass->name), 0) : 0,
                                   fmax(figures_find(after, pass->name), 0)};
        g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_sizes);
    return changes;
}

static gboolean is_whole_steps(double seconds)
{
    return fabs(remainder(seconds, STEP_SECONDS)) < 1e-7;
}

static gboolean shows_on_fine_timer(const PassChange *change)
{
    const double less = fmin(change->seconds, change->base_seconds),
                 more = fmax(change->seconds, change->base_seconds);
    return !(is_whole_steps(less) && is_whole_steps(more)) && more - less > LEAST_FINE_SECONDS &&
           more > LEAST_FINE_RATIO * less;
}

// A pass runs in many short spells, and is charged a step whenever the clock ticks in one. That
// is sampling, whose variance is at most the number of steps.
gboolean pass_change_beyond_noise(const PassChange *change)
{
    const double steps = fabs(change->seconds - change->base_seconds) / STEP_SECONDS;
    const double variance = (change->seconds + change->base_seconds) / STEP_SECONDS;
    return (steps > LEAST_STEPS && steps > STANDARD_ERRORS * sqrt(variance) + 1e-6) ||
           shows_on_fine_timer(change);
}

GArray *figures_of_cell(const Analysis *analysis, guint cell, FigureKind kind)
{
    const GArray *records = assessment_readings(analysis->assessment, cell)->figures;
    GArray *figures = figures_new();
    array_for_each (const FigureRecord, record, records)
        if (record->kind == kind)
            figures_add(figures, record->name, record->value);
    return figures;
}

GArray *passes_of_pair(const Analysis *analysis, const Pair *pair)
{
    g_autoptr(GArray) before = figures_of_cell(analysis, pair->base, FIGURE_PASS_SECONDS);
    g_autoptr(GArray) after = figures_of_cell(analysis, pair->cell, FIGURE_PASS_SECONDS);
    GArray *changes = passes_compare(before, after);
    return before->len && after->len ? changes : g_array_set_size(changes, 0);
}

PassChange passes_sum(const GArray *changes)
{
    PassChange sum = {0};
    array_for_each (const PassChange, pass, changes) {
        sum.base_seconds += pass->base_seconds;
        sum.seconds += pass->seconds;
    }
    return sum;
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

GArray *passes_to_blame(const GArray *changes)
{
    GArray *culprits = g_array_new(FALSE, FALSE, sizeof(PassChange));
    const PassChange all = passes_sum(changes);
    double part = 0;
    array_for_each (const PassChange, pass, changes) {
        if (culprits->len == MOST_CULPRITS || part >= LEAST_TOGETHER || !stands_out(pass, &all))
            continue;
        g_array_append_vals(culprits, pass, 1);
        part += (pass->seconds - pass->base_seconds) / (all.seconds - all.base_seconds);
    }
    return pass_change_beyond_noise(&all) && part >= LEAST_TOGETHER ? culprits
                                                                    : g_array_set_size(culprits, 0);
}

// "Stores added" and "loads added" are the fast allocator's spills and reloads.
static StatisticKind kind_of(const char *name)
{
    if (pattern_matches(" - Number of (?:(?:spills|reloads) inserted|folded stack accesses)$|"
                        "^regalloc - Number of (?:stores|loads) added$",
                        name))
        return STATISTIC_COST;
    return g_str_has_suffix(name, " - Number of machine instrs printed") ? STATISTIC_SIZE
                                                                         : STATISTIC_BOOKKEEPING;
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const StatisticChange *x = a, *y = b;
    if (x->kind != y->kind)
        return ORDER(x->kind, y->kind);
    const int by_size = ORDER(fabs(fmax(y->count, 0) - fmax(y->base_count, 0)),
                              fabs(fmax(x->count, 0) - fmax(x->base_count, 0)));
    return by_size ? by_size : strcmp(x->name, y->name);
}

GArray *statistics_compare(const GArray *before, const GArray *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(StatisticChange));
    g_autoptr(GArray) all = figures_union(before, after);
    array_for_each (const Figure, figure, all) {
        const StatisticChange change = {figure->name, kind_of(figure->name),
                                        before ? figures_find(before, figure->name) : NAN,
                                        figures_find(after, figure->name)};
        g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_ranks);
    return changes;
}
