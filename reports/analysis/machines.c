#include "reports/analysis/machines.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/sort.h"

#include <math.h>
#include <string.h>

Machine *machine_new(const char *folder, const Results *results)
{
    Machine *machine = g_new0(Machine, 1);
    *machine = (Machine){g_utf8_make_valid(folder, -1), analyses_new(results)};
    return machine;
}

void machine_free(Machine *machine)
{
    g_ptr_array_unref(machine->analyses);
    g_free(machine->folder);
    g_free(machine);
}

const Analysis *machine_workload(const Machine *machine, const char *name)
{
    pointers_for_each (const Analysis, analysis, machine->analyses)
        if (strcmp(analysis->workload->record.name, name) == 0)
            return analysis;
    return NULL;
}

// A loss comes first, then room for one, then a gain; and within each, the one that is largest.
static double gravity(const Point *point)
{
    const Comparison *comparison = &point->comparison;
    const Judgement *judged = &comparison->judgement;
    if (!point->is_compared)
        return 0;
    if (comparison_showing(comparison) == SHOWS_LOSS)
        return (comparison->pair.neighbours ? 5 : 4) - 1 / judged->low;
    if (point->may_be_loss)
        return isnan(judged->ratio) ? 2 : 3 - 1 / (1 + judged->ratio);
    if (!comparison->pair.neighbours)
        return 0.25;
    return comparison_showing(comparison) == SHOWS_GAIN ? 2 - judged->high : 0.5;
}

const Point *track_chief(const Track *track)
{
    const Point *chief = track_point(track, 0);
    array_for_each (const Point, point, track->points)
        if (gravity(point) > gravity(chief))
            chief = point;
    return chief;
}

POINTER_SORT_KEY(gravest_first, Track, gravity(track_chief(item)), FALLING)

static const char *metric_of(const Machine *machine)
{
    return ((const Analysis *)machine->analyses->pdata[0])->results->run.metric;
}

static gboolean check_machine(const SideBySide *sides, guint index, GError **error)
{
    const Machine *machine = sides->machines->pdata[index];
    pointers_for_each (const Track, track, sides->shared)
        if (track_in_column(track, index))
            return TRUE;
    const Analysis *example = machine->analyses->pdata[0];
    return fail_input(error,
                      "'%s' has nothing in common with the other folders: that takes a workload's "
                      "name (such as '%s') and the ids of two compared cells (such as '%s')",
                      machine->folder, example->workload->record.name,
                      analysis_cell_id(example, 0));
}

SideBySide *side_by_side_new(const GPtrArray *machines, GError **error)
{
    g_autoptr(SideBySide) sides = g_new0(SideBySide, 1);
    *sides = (SideBySide){machines, tracks_new(), g_ptr_array_new(), 0};
    const Machine *first = machines->pdata[0];
    pointers_for_each (const Machine, machine, machines) {
        if (strcmp(metric_of(machine), metric_of(first)) != 0) {
            fail_input(error, "'%s' measured %s and '%s' %s; report them one at a time",
                       first->folder, metric_of(first), machine->folder, metric_of(machine));
            return NULL;
        }
        const Results *results = ((const Analysis *)machine->analyses->pdata[0])->results;
        g_autoptr(GArray) pairs = grid_pairs(results->grid, (guint)results->run.baseline);
        pointers_for_each (const Analysis, analysis, machine->analyses)
            array_for_each (const Pair, pair, pairs)
                tracks_add(&sides->tracks, machine_index, analysis, *pair);
    }
    pointers_for_each (Track, track, sides->tracks.all) {
        if (track->points->len > 1)
            g_ptr_array_add(sides->shared, track);
        else
            sides->unshared_regressions +=
                comparison_is_regression(&track_point(track, 0)->comparison) ? 1 : 0;
    }
    g_ptr_array_sort(sides->shared, gravest_first);
    for (guint i = 0; i < machines->len; i++)
        if (!check_machine(sides, i, error))
            return NULL;
    return g_steal_pointer(&sides);
}

void side_by_side_free(SideBySide *sides)
{
    g_ptr_array_unref(sides->shared);
    tracks_clear(&sides->tracks);
    g_free(sides);
}
