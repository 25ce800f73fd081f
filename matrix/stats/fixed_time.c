#include "matrix/stats/fixed_time.h"

#include "matrix/each.h"

#include <math.h>

// Of the CPU time alone. A paused run has a tenth of the clock, and a lockstep run half at most.
#define SHORT_WHEN_PAUSED 0.7
#define SHORT_IN_LOCKSTEP 0.8
// Where only the check run was alone, which was cold.
#define SHORT_OF_CHECK 0.7
// A shorter run ends within its first few turns.
#define LEAST_CPU_SECONDS 0.005
#define ABOUT_AS_LONG 0.05
enum { PAUSED_RUNS_TO_SHOW = 3, LOCKSTEP_RUNS_TO_SUSPECT = 2 };

typedef enum { UNTRIED, BEING_TRIED, CLEARED, SHOWN } Standing;

static Standing standing_of(const CellResults *cell)
{
    g_autoptr(GArray) paused = series_values(cell, (Series){TRIAL_PAUSED, AS_BUILT, QUANTITY_CPU});
    if (cell->outcome.status != STATUS_OK)
        return CLEARED;
    if (paused->len == 0)
        return UNTRIED;
    const double limit = SHORT_WHEN_PAUSED * series_typical(cell, QUANTITY_CPU);
    array_for_each (const double, seconds, paused)
        if (!(*seconds < limit))
            return CLEARED;
    return paused->len < PAUSED_RUNS_TO_SHOW ? BEING_TRIED : SHOWN;
}

int fixed_time_find(const Assessment *assessment)
{
    // A printed figure allows for the work that was done.
    if (metric_is_printed(&assessment->metric))
        return NO_INDEX;
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++)
        if (standing_of(&assessment->workload->cells[cell]) == SHOWN)
            return (int)cell;
    return NO_INDEX;
}

static gboolean is_short_in_lockstep(const CellResults *cell)
{
    g_autoptr(GArray) times = series_values(cell, (Series){TRIAL_LOCKSTEP, AS_BUILT, QUANTITY_CPU});
    const double solo = series_median(cell, (Series){TRIAL_SOLO, AS_BUILT, QUANTITY_CPU});
    return times->len >= LOCKSTEP_RUNS_TO_SUSPECT &&
           values_median(times) < (isnan(solo) ? SHORT_OF_CHECK : SHORT_IN_LOCKSTEP) *
                                      series_typical(cell, QUANTITY_CPU);
}

static gboolean another_may_take_as_long(const Assessment *assessment)
{
    array_for_each (const Comparison, comparison, assessment->comparisons)
        if ((int)comparison->pair.base == assessment->baseline &&
            comparison->method != METHOD_IDENTICAL &&
            comparison->judgement.low < 1 + ABOUT_AS_LONG &&
            comparison->judgement.high > 1 - ABOUT_AS_LONG)
            return TRUE;
    return FALSE;
}

int fixed_time_suspect(const Assessment *assessment, gboolean race_is_over)
{
    // Where taking turns has broken the program, a pause may do so too.
    if (assessment->metric.runs_compiler || metric_is_printed(&assessment->metric) ||
        assessment->fixed_time != NO_INDEX || assessment->workload->record.solo_reason)
        return NO_INDEX;
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++) {
        const CellResults *readings = &assessment->workload->cells[cell];
        const Standing standing = standing_of(readings);
        if (standing == CLEARED || !(series_typical(readings, QUANTITY_CPU) > LEAST_CPU_SECONDS))
            continue;
        if (standing == BEING_TRIED || is_short_in_lockstep(readings) ||
            (race_is_over && assessment->method == METHOD_SOLO &&
             cell == assessment->twins[assessment->baseline] &&
             another_may_take_as_long(assessment)))
            return (int)cell;
    }
    return NO_INDEX;
}
