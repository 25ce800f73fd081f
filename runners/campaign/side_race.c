#include "runners/campaign/side_race.h"

#include "runners/campaign/campaign.h"
#include "runners/process/folder.h"

GArray *side_race_places(const Results *results)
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
    g_autoptr(GArray) places = side_race_places(results);
    array_for_each (const guint, place, places) {
        const WorkloadResults *stored = results->workloads->pdata[*place];
        if (name && g_strcmp0(name, stored->definition.name) != 0)
            continue;
        g_autoptr(Experiment) one = experiment_revive(results, *place, error);
        if (!one)
            return NULL;
        restore_metrics(one->workloads->pdata[0], results, *place);
        one->measure.rounds = (guint)results->run.rounds;
        // A suite shares its time in its own way.
        one->measure.budget_seconds = name || places->len == 1 ? stored->record.budget_seconds : 0;
        if (whole)
            g_ptr_array_add(whole->workloads, g_ptr_array_steal_index(one->workloads, 0));
        else
            whole = g_steal_pointer(&one);
    }
    return g_steal_pointer(&whole);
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
