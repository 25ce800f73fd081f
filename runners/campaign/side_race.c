#include "runners/campaign/side_race.h"

#include "matrix/search/extra.h"
#include "runners/campaign/campaign.h"
#include "runners/process/folder.h"

// guint: the place of each workload, which is that of its first metric.
static GArray *list_places(const Results *results)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        if (g_hash_table_add(names, workload->definition.name))
            g_array_append_val(places, workload_index);
    return places;
}

// A workload is revived with one metric. Google Benchmark without a name runs all of its own.
static void restore_metrics(Workload *workload, const Results *results, guint place)
{
    g_clear_pointer(&workload->other_patterns, g_strfreev);
    if (!workload->metrics)
        return;
    PrintedMetric *first = &g_array_index(workload->metrics, PrintedMetric, 0);
    if (first->source == SOURCE_BENCHMARK) {
        *first = (PrintedMetric){.source = SOURCE_BENCHMARK};
        return;
    }
    g_autoptr(GArray) siblings = results_siblings(results, place);
    array_for_each (const guint, sibling, siblings) {
        const Metric metric = results_metric(results, *sibling);
        if (*sibling != place)
            g_array_append_val(workload->metrics, metric.printed);
    }
}

Experiment *side_race_experiment(const Results *results, const char *name, GError **error)
{
    g_autoptr(Experiment) whole = NULL;
    g_autoptr(GArray) places = list_places(results);
    array_for_each (const guint, place, places) {
        const WorkloadResults *stored = results->workloads->pdata[*place];
        if (name && g_strcmp0(name, stored->definition.name) != 0)
            continue;
        g_autoptr(Experiment) one = experiment_revive(results, *place, error);
        if (!one)
            return NULL;
        restore_metrics(one->workloads->pdata[0], results, *place);
        one->measure.rounds = (guint)results->run.rounds;
        one->measure.budget_seconds = stored->record.budget_seconds;
        if (!whole) {
            whole = g_steal_pointer(&one);
            continue;
        }
        g_ptr_array_add(whole->workloads, g_ptr_array_steal_index(one->workloads, 0));
        whole->measure.budget_seconds =
            MAX(whole->measure.budget_seconds, one->measure.budget_seconds);
    }
    return g_steal_pointer(&whole);
}

static Grid *copy_axes(const Grid *grid)
{
    Grid *copy = grid_new();
    pointers_for_each (const Axis, axis, grid->axes) {
        g_ptr_array_add(copy->axes, axis_new(axis->name));
        pointers_for_each (const Level, level, axis->levels)
            axis_add_level(copy->axes->pdata[axis_index], level->name);
    }
    return copy;
}

// Adds the cell to `grid`, whose last axis is TRIED_AXIS, and to `cells`, unless it is there.
static void add_cell(Grid *grid, GArray *cells, const Grid *stored, Proposal cell)
{
    Axis *added = grid->axes->pdata[stored->axes->len];
    g_autofree int *levels = g_new0(int, grid->axes->len);
    memcpy(levels, grid_cell(stored, cell.origin)->levels, stored->axes->len * sizeof *levels);
    if (cell.flags) {
        levels[stored->axes->len] = (int)added->levels->len;
        axis_add_level(added, cell.flags);
    }
    if (grid_find(grid, levels) != NO_INDEX)
        return;
    grid_add_cell(grid, levels);
    g_array_append_val(cells, cell);
}

Experiment *side_race_of_cures(const Recommendation *own, const GArray *proposals, GError **error)
{
    const Results *results = own->results;
    Experiment *experiment = side_race_experiment(results, NULL, error);
    if (!experiment)
        return NULL;
    grid_free(experiment->grid);
    Grid *grid = experiment->grid = copy_axes(results->grid);
    g_ptr_array_add(grid->axes, axis_new(TRIED_AXIS));
    axis_add_level(grid->axes->pdata[results->grid->axes->len], "");
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Proposal));
    add_cell(grid, cells, results->grid, (Proposal){.origin = own->baseline});
    add_cell(grid, cells, results->grid, (Proposal){.origin = own->cell});
    array_for_each (const Proposal, proposal, proposals) {
        add_cell(grid, cells, results->grid, (Proposal){.origin = proposal->origin});
        add_cell(grid, cells, results->grid, *proposal);
    }
    g_ptr_array_set_free_func(experiment->recipes, (GDestroyNotify)recipe_free);
    g_autoptr(GArray) places = list_places(results);
    array_for_each (const guint, place, places)
        array_for_each (const Proposal, cell, cells) {
            const WorkloadResults *workload = results->workloads->pdata[*place];
            g_autoptr(Extra) extra = extra_from_text(cell->flags ? cell->flags : "");
            g_ptr_array_add(experiment->recipes,
                            extra_apply(extra, &workload->cells[cell->origin].recipe));
        }
    return experiment;
}

Store *side_race_run(const Experiment *experiment, const char *results_folder, const char *folder,
                     const Progress *progress, GError **error)
{
    g_autoptr(Plan) plan = plan_new(experiment, results_folder, error);
    g_autoptr(Store) store =
        plan && folder_make(folder, error) ? store_open(folder, STORE_WRITE, error) : NULL;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    const Campaign campaign = {.plan = plan,
                               .store = store,
                               .progress = progress,
                               .invocation = "",
                               .only_races = TRUE,
                               .work_folder = absolute};
    return store && campaign_run(&campaign, error) ? g_steal_pointer(&store) : NULL;
}
