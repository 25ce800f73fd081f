#include "runners/campaign/plan.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/export/export.h"
#include "runners/git/git.h"

static gboolean check_machine(Plan *plan, GError **error)
{
    const Measure *measure = &plan->experiment->measure;
    plan->topology = topology_load(error);
    if (!plan->topology)
        return FALSE;
    g_autoptr(Pinning) pinning = pinning_new(plan->topology, measure->cpus, NULL, error);
    if (!pinning)
        return fail_at(error, measure_origin(measure, "cpus"));
    plan->events = event_set_new(measure, pinning->first, error);
    return plan->events != NULL;
}

static gboolean plan_workload(Plan *plan, const Workload *workload, GHashTable *by_key,
                              GError **error)
{
    const Experiment *experiment = plan->experiment;
    if (!workload->sources[0] && !workload->build && experiment->measure.metric.runs_compiler)
        return fail_input(error, "programs built elsewhere have no compile time to measure");
    g_autofree char *results = realpath(plan->folder, NULL), *dir = realpath(workload->dir, NULL);
    if (workload->build && results && g_strcmp0(results, dir) == 0)
        return fail_input(error,
                          "the results cannot go into the project's own folder, %s, which is "
                          "copied for each build; give --out a folder of their own",
                          dir);
    const Metric *metric = &experiment->measure.metric;
    if (workload->metrics && (metric->source != SOURCE_CLOCK || metric->runs_compiler))
        return fail_input(error,
                          "'%s' has 'metrics' of its own, so it cannot be judged by %s; "
                          "give one or the other",
                          workload->name, metric->name);
    for (guint cell = 0; cell < experiment->grid->cells->len; cell++) {
        g_autoptr(Build) build =
            build_plan(plan->cache, recipe_new(experiment, workload, cell), error);
        if (!build)
            return FALSE;
        g_auto(GStrv) parts =
            words_concat((const char *[]){build->key, NULL}, WORDS(build->recipe->level_env));
        g_autofree char *key = words_join(WORDS(parts));
        Build *shared = g_hash_table_lookup(by_key, key);
        if (!shared) {
            shared = g_steal_pointer(&build);
            g_hash_table_insert(by_key, g_steal_pointer(&key), shared);
            g_ptr_array_add(plan->builds, shared);
        }
        g_ptr_array_add(plan->by_cell, shared);
    }
    return TRUE;
}

Plan *plan_new(const Experiment *experiment, const char *folder, GError **error)
{
    g_autoptr(BuildCache) cache = build_cache_new(folder);
    return export_check_not_in_use(error) ? plan_new_in(experiment, cache, error) : NULL;
}

Plan *plan_new_in(const Experiment *experiment, BuildCache *cache, GError **error)
{
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->experiment = experiment;
    plan->cache = g_rc_box_acquire(cache);
    plan->folder = g_path_get_dirname(cache->root);
    git_confine(plan->folder);
    plan->builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
    plan->by_cell = g_ptr_array_new();
    if (!check_machine(plan, error))
        return NULL;
    g_autoptr(GHashTable) by_key = word_table_new(NULL);
    pointers_for_each (Workload, workload, experiment->workloads)
        if (!plan_workload(plan, workload, by_key, error))
            return NULL;
    return g_steal_pointer(&plan);
}

Build *const *plan_builds(const Plan *plan, guint workload)
{
    return (Build *const *)plan->by_cell->pdata +
           (gsize)workload * plan->experiment->grid->cells->len;
}

Builder plan_builder(const Plan *plan, const Progress *progress)
{
    return (Builder){.cache = plan->cache,
                     .jobs = topology_cpu_count(plan->topology),
                     .training_timeout_seconds = plan->experiment->measure.timeout_seconds,
                     .progress = progress};
}

gboolean plan_build_all(const Plan *plan, const Progress *progress, GError **error)
{
    const Builder builder = plan_builder(plan, progress);
    return builder_run(&builder, plan->builds, "building", error) &&
           builds_check_undisturbed(plan->builds, error);
}
