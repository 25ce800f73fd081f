#include "matrix/stats/series.h"

#include "matrix/each.h"

#include <math.h>

// A count of nothing has no logarithm; half an event keeps it apart from a count of one.
#define LEAST_COUNT 0.5

double trial_value(const Trial *trial, Quantity quantity)
{
    const double wall_ns = (double)MAX(trial->wall_ns, 1);
    const double cpu_ns = (double)MAX(trial_cpu_ns(trial), 1);
    switch (quantity) {
    case QUANTITY_WALL:
        return wall_ns / 1e9;
    case QUANTITY_OWN:
        return fmin(wall_ns, cpu_ns + (double)trial->waiting_ns) / 1e9;
    case QUANTITY_SPAN:
        return (wall_ns + (double)trial->aside_ns) / 1e9;
    case QUANTITY_CPU:
        return cpu_ns / 1e9;
    case QUANTITY_COUNT:
    case QUANTITY_FIGURE:
        return trial->metric_count;
    case QUANTITY_PER_FIGURE:
        return 1 / trial->metric_count;
    case QUANTITY_RSS:
        return (double)trial->max_rss_bytes;
    case QUANTITY_FAULTS:
        return (double)trial->page_faults;
    case QUANTITY_WAITING_SHARE:
        return (double)trial->waiting_ns / wall_ns;
    case QUANTITY_CPU_SHARE:
        return cpu_ns / wall_ns;
    case QUANTITY_WALL_PER_CPU:
        return wall_ns / cpu_ns;
    case QUANTITY_USER_SHARE:
        return (double)trial->user_ns / cpu_ns;
    case QUANTITY_CROWDED:
        return trial->crowded;
    }
    return NAN;
}

static gboolean belongs(const Trial *trial, Series series)
{
    return trial->kind == series.kind &&
           (series.shift == EVERY_SHIFT ? trial->shift >= 0 : trial->shift == series.shift) &&
           !isnan(trial_value(trial, series.quantity));
}

GArray *series_values(const CellResults *cell, Series series)
{
    GArray *values = values_new();
    array_for_each (const Trial, trial, cell->trials)
        if (belongs(trial, series))
            g_array_append_vals(values, &(double){trial_value(trial, series.quantity)}, 1);
    return values;
}

double series_median(const CellResults *cell, Series series)
{
    g_autoptr(GArray) values = series_values(cell, series);
    return values_median(values);
}

double series_typical(const CellResults *cell, Quantity quantity)
{
    const double solo = series_median(cell, (Series){TRIAL_SOLO, AS_BUILT, quantity});
    return isnan(solo) ? series_median(cell, (Series){TRIAL_CHECK, AS_BUILT, quantity}) : solo;
}

static int compare_heats(const void *a, const void *b)
{
    return ((const Trial *)a)->heat - ((const Trial *)b)->heat;
}

static double log_value(const Trial *trial, Quantity quantity)
{
    const double value = trial_value(trial, quantity);
    return log(quantity == QUANTITY_COUNT ? fmax(value, LEAST_COUNT) : value);
}

GArray *series_pairs(const CellResults *base, const CellResults *cell, Series series)
{
    // The baseline of a large matrix is in a great many heats, so walk the shorter list.
    const gboolean swapped = cell->trials->len > base->trials->len;
    const GArray *few = swapped ? base->trials : cell->trials;
    const GArray *many = swapped ? cell->trials : base->trials;
    GArray *pairs = g_array_sized_new(FALSE, FALSE, sizeof(PairedRuns), few->len);
    int last_round = -1;
    array_for_each (const Trial, trial, few) {
        if (!belongs(trial, series) || trial->round == last_round)
            continue;
        const Trial *other = bsearch(trial, many->data, many->len, sizeof(Trial), compare_heats);
        if (!other || !belongs(other, series))
            continue;
        PairedRuns pair = swapped ? (PairedRuns){.base = trial, .cell = other}
                                  : (PairedRuns){.base = other, .cell = trial};
        pair.base_value = log_value(pair.base, series.quantity);
        pair.cell_value = log_value(pair.cell, series.quantity);
        g_array_append_val(pairs, pair);
        last_round = trial->round;
    }
    return pairs;
}

GArray *series_log_ratios(const CellResults *base, const CellResults *cell, Series series)
{
    g_autoptr(GArray) pairs = series_pairs(base, cell, series);
    GArray *ratios = values_new();
    array_for_each (const PairedRuns, pair, pairs)
        g_array_append_vals(ratios, &(double){pair->cell_value - pair->base_value}, 1);
    return ratios;
}

double series_resolution(const CellResults *base, Series series)
{
    if (series.quantity == QUANTITY_COUNT)
        return 1 / fmax(series_median(base, series), 1);
    if (series.quantity != QUANTITY_FIGURE && series.quantity != QUANTITY_PER_FIGURE)
        return 0;
    // The finest, since %g leaves out a figure's last zeros.
    double finest = NAN;
    array_for_each (const Trial, trial, base->trials)
        finest = fmin(finest, trial->metric_step / trial->metric_count);
    return isnan(finest) ? 0 : finest;
}
