#include "reports/analysis/statistics.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"

#include <math.h>
#include <string.h>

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

// fmax turns NAN into 0.
static double size_of(const StatisticChange *change)
{
    return fabs(fmax(change->count, 0) - fmax(change->base_count, 0));
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const StatisticChange *x = a, *y = b;
    if (x->kind != y->kind)
        return (int)x->kind - (int)y->kind;
    const int by_size = ORDER(size_of(y), size_of(x));
    return by_size ? by_size : strcmp(x->name, y->name);
}

GArray *statistics_compare(const GArray *before, const GArray *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(StatisticChange));
    array_for_each (const Figure, figure, after) {
        const StatisticChange change = {figure->name, kind_of(figure->name),
                                        before ? figures_find(before, figure->name) : NAN,
                                        figure->value};
        g_array_append_val(changes, change);
    }
    for (guint i = 0; before && i < before->len; i++) {
        const Figure *figure = &g_array_index(before, Figure, i);
        const StatisticChange change = {figure->name, kind_of(figure->name), figure->value, NAN};
        if (isnan(figures_find(after, figure->name)))
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_ranks);
    return changes;
}
