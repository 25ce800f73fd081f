#include "reports/analysis/tracks.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/sort.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

DEFINE_FREE(Track, track_free, points)

Tracks *tracks_new(void)
{
    return NEW(Tracks, g_ptr_array_new_with_free_func((GDestroyNotify)track_free),
               word_table_new(NULL), g_array_new(FALSE, FALSE, sizeof(PastRun)),
               g_array_new(FALSE, FALSE, sizeof(Machine)), 0);
}

void tracks_free(Tracks *tracks)
{
    array_for_each (const Machine, machine, tracks->machines)
        g_ptr_array_unref(machine->analyses);
    g_array_unref(tracks->machines);
    g_array_unref(tracks->runs);
    g_hash_table_unref(tracks->by_name);
    g_ptr_array_unref(tracks->all);
    g_free(tracks);
}

static const char *intern_both(const char *first, const char *second)
{
    return first && second ? word_intern(g_strjoin("\n", first, second, NULL)) : NULL;
}

Point point_of(guint column, const Analysis *analysis, Pair pair)
{
    const Outcome *base = analysis_outcome(analysis, pair.base),
                  *cell = analysis_outcome(analysis, pair.cell);
    const WorkloadRecord *record = &analysis->workload->record;
    const Comparison *found = assessment_find(analysis->assessment, pair.base, pair.cell);
    const RunRecord *run = &analysis->results->run;
    const char *train = record->train ? record->train : "";
    return (Point){
        .column = column,
        .comparison = found ? *found : (Comparison){.pair = pair},
        .is_compared = found != NULL,
        .may_be_loss = found && comparison_may_be_loss(analysis, found),
        .status = cell->status == STATUS_OK ? base->status : cell->status,
        .aspects = {[ASPECT_BASE_CODE] = g_intern_string(base->digest),
                    [ASPECT_CELL_CODE] = g_intern_string(cell->digest),
                    [ASPECT_COMPILER] = intern_both(base->compiler_version, cell->compiler_version),
                    [ASPECT_FLAGS] = intern_both(base->flags, cell->flags),
                    [ASPECT_COMMAND] = intern_both(record->lost ? NULL : record->run, train),
                    [ASPECT_CPU] = g_intern_string(run->cpu),
                    [ASPECT_THRESHOLD] =
                        word_intern(g_strdup_printf("%g", run->threshold_percent))},
        .changed_from = NO_INDEX};
}

// Adds a point to the pair's track, and returns that. Columns are added in order.
static Track *add_point(Tracks *tracks, guint column, const Analysis *analysis, Pair pair)
{
    Track wanted = {.workload = g_intern_string(analysis->workload->record.name),
                    .metric = analysis->metric->name,
                    .base = g_intern_string(analysis_cell_id(analysis, pair.base)),
                    .cell = g_intern_string(analysis_cell_id(analysis, pair.cell))};
    g_autofree char *name =
        g_strjoin("\n", wanted.workload, wanted.metric, wanted.base, wanted.cell, NULL);
    Track *track = g_hash_table_lookup(tracks->by_name, name);
    if (!track) {
        wanted.base_name = g_intern_string(grid_cell_name(analysis->results->grid, pair.base));
        wanted.cell_name = g_intern_string(grid_cell_name(analysis->results->grid, pair.cell));
        wanted.noun = metric_is_printed(analysis->metric) ? NULL : analysis->metric->words.noun;
        wanted.points = g_array_new(FALSE, FALSE, sizeof(Point));
        track = g_memdup2(&wanted, sizeof wanted);
        g_ptr_array_add(tracks->all, track);
        g_hash_table_insert(tracks->by_name, g_steal_pointer(&name), track);
    }
    const Point point = point_of(column, analysis, pair);
    g_array_append_val(track->points, point);
    return track;
}

guint points_differences(const Point *a, const Point *b)
{
    guint differences = 0;
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (a->aspects[aspect] && b->aspects[aspect] && a->aspects[aspect] != b->aspects[aspect])
            differences |= 1U << aspect;
    return differences;
}

const Point *track_in_column(const Track *track, guint column)
{
    array_for_each (const Point, point, track->points)
        if (point->column == column)
            return point;
    return NULL;
}

// The latest point since the last change whose interval lies over a threshold away from this one's.
// Looking back past unsettled runs finds a change that they hid, and one that came in small steps.
static void find_change(Track *track, double threshold_percent)
{
    const double gap = 1 + threshold_percent / 100;
    Point *latest = track_point(track, track->points->len - 1);
    const Judgement *now = &latest->comparison.judgement;
    for (guint i = track->points->len - 1; i-- > 0;) {
        const Judgement *then = &track_point(track, i)->comparison.judgement;
        if (now->low > gap * then->high || gap * now->high < then->low) {
            latest->changed_from = (int)i;
            track->changes++;
            return;
        }
        if (track_point(track, i)->changed_from != NO_INDEX)
            return;
    }
}

void tracks_add_run(Tracks *tracks, guint run, const Results *results)
{
    PastRun past = {.run = run,
                    .started = g_intern_string(results->run.started),
                    .cpu = g_intern_string(results->run.cpu),
                    .finished = results->run.finished};
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    for (guint cell = 0; cell < results->grid->cells->len; cell++) {
        gboolean fails = FALSE;
        pointers_for_each (const Analysis, analysis, analyses)
            fails |= status_is_failure(analysis_outcome(analysis, cell)->status);
        past.failures += fails ? 1 : 0;
    }
    pointers_for_each (const Analysis, analysis, analyses) {
        past.regressions += analysis->regressions->len;
        array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
            if (isfinite(comparison->judgement.ratio) && !analysis->workload->record.carried)
                find_change(add_point(tracks, run, analysis, comparison->pair),
                            results->run.threshold_percent);
    }
    g_array_append_val(tracks->runs, past);
}

void tracks_add_machine(Tracks *tracks, const char *folder, const Results *results)
{
    const Machine machine = {word_intern(g_utf8_make_valid(folder, -1)), analyses_new(results)};
    g_array_append_val(tracks->machines, machine);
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

static gboolean check_machine(const Tracks *tracks, guint index, GError **error)
{
    const Machine *machine = &g_array_index(tracks->machines, Machine, index);
    pointers_for_each (const Track, track, tracks->all)
        if (track_in_column(track, index))
            return TRUE;
    const Analysis *example = machine->analyses->pdata[0];
    return fail_input(error,
                      "'%s' has nothing in common with the other folders: that takes a workload's "
                      "name (such as '%s') and the ids of two compared cells (such as '%s')",
                      machine->folder, example->workload->record.name,
                      analysis_cell_id(example, 0));
}

gboolean tracks_set_side_by_side(Tracks *tracks, GError **error)
{
    const Machine *first = &g_array_index(tracks->machines, Machine, 0);
    const char *metric = analyses_results(first->analyses)->run.metric;
    array_for_each (const Machine, machine, tracks->machines) {
        const Results *results = analyses_results(machine->analyses);
        if (strcmp(results->run.metric, metric) != 0)
            return fail_input(error, "'%s' measured %s and '%s' %s; report them one at a time",
                              first->folder, metric, machine->folder, results->run.metric);
        g_autoptr(GArray) pairs = grid_pairs(results->grid, (guint)results->run.baseline);
        pointers_for_each (const Analysis, analysis, machine->analyses)
            array_for_each (const Pair, pair, pairs)
                add_point(tracks, machine_index, analysis, *pair);
    }
    g_hash_table_remove_all(tracks->by_name);
    pointers_for_each_back (const Track, track, tracks->all) {
        if (track->points->len > 1)
            continue;
        tracks->unshared_regressions +=
            comparison_is_regression(&track_point(track, 0)->comparison) ? 1 : 0;
        g_ptr_array_remove_index(tracks->all, track_index);
    }
    g_ptr_array_sort(tracks->all, gravest_first);
    for (guint i = 0; i < tracks->machines->len; i++)
        if (!check_machine(tracks, i, error))
            return FALSE;
    return TRUE;
}
