#include "matrix/results/revive.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"

Experiment *experiment_revive(const Results *results, guint index, GError **error)
{
    const RunRecord *run = &results->run;
    const Workload *stored =
        &((const WorkloadResults *)results->workloads->pdata[index])->definition;
    if (!stored->name && !fail_input(error, "the results do not say how the workload was built"))
        return NULL;
    if (!workload_check_files(stored, error))
        return NULL;
    Experiment *experiment = experiment_new(stored->name);
    Workload *workload = workload_copy(stored);
    const Metric metric = results_metric(results, index);
    workload->has_printed = metric_is_printed(&metric);
    if (workload->has_printed)
        workload->metrics =
            g_array_append_val(g_array_new(FALSE, FALSE, sizeof(PrintedMetric)), metric.printed);
    g_autoptr(GArray) siblings = results_siblings(results, index);
    array_for_each (const guint, place, siblings) {
        const char *pattern = results_metric(results, *place).printed.pattern;
        if (pattern && *place != index)
            words_append(&workload->other_patterns, pattern);
    }
    g_ptr_array_add(experiment->workloads, workload);
    g_ptr_array_add(experiment->grid->axes, axis_new("variant"));

    Measure *measure = &experiment->measure;
    measure->metric = metric_named(run->metric);
    measure->threshold_percent = run->threshold_percent;
    measure->method = run->method;
    measure->timeout_seconds = run->timeout_seconds;
    measure->check_layout = run->check_layout;
    // One core is chosen afresh, but several were the user's choice.
    measure->cpus = run->cpu_count > 1 ? g_strdup(run->cpus) : NULL;
    return experiment;
}
