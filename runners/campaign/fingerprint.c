#include "runners/campaign/fingerprint.h"

#include "matrix/each.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/machine/host.h"

static void add_settings(GChecksum *sum, const Experiment *experiment)
{
    const Measure *measure = &experiment->measure;
    g_autofree char *settings =
        g_strdup_printf("%s %s %u %g %d %g %d", OPTMATRIX_VERSION, measure->metric.name,
                        experiment->grid->baseline, measure->threshold_percent, measure->method,
                        measure->timeout_seconds, measure->check_layout);
    checksum_add_words(sum, (const char *[]){settings, measure->cpus, NULL});
    checksum_add_words(sum, WORDS(measure->events));
    pointers_for_each (const Cell, cell, experiment->grid->cells)
        checksum_add(sum, cell->id);
}

static void add_commands(GChecksum *sum, const Workload *workload)
{
    g_autofree char *check = workload_describe_check(workload);
    g_autofree char *metrics = workload_describe_metrics(workload);
    g_autofree char *surroundings = run_describe(workload, NULL);
    checksum_add(sum, check);
    checksum_add(sum, metrics);
    checksum_add_words(
        sum, (const char *[]){workload->name, surroundings, workload->run, workload->check, NULL});
}

void fingerprint_add_experiment(GChecksum *sum, const Experiment *experiment)
{
    add_settings(sum, experiment);
    pointers_for_each (const Workload, workload, experiment->workloads)
        add_commands(sum, workload);
}

static void add_builds_and_inputs(GChecksum *sum, const Plan *plan, guint index)
{
    const Workload *workload = plan->experiment->workloads->pdata[index];
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    if (workload->expect)
        g_ptr_array_add(inputs, g_strdup(workload->expect));
    for (guint cell = 0; cell < plan->experiment->grid->cells->len; cell++) {
        const Build *build = plan_builds(plan, index)[cell];
        char **level_env = build->recipe->level_env;
        if (cell == 0 || level_env)
            g_ptr_array_extend_and_steal(
                inputs,
                chores_named_files(workload, level_env, (const char *[]){workload->check, NULL}));
        checksum_add_words(sum, WORDS(level_env));
        checksum_add(sum, build->key);
        checksum_add(sum, status_names[build->status]);
        // A rebuild may have changed only a library of the project's.
        g_autofree char *digest =
            workload->build && build->status == STATUS_PENDING ? build_digest(build) : NULL;
        checksum_add(sum, digest);
        if (build->status == STATUS_PENDING && build->recipe->debug_info)
            g_ptr_array_add(inputs, g_strdup(build->exe));
    }
    checksum_add_files(sum, plan->cache->digests, inputs);
}

// So that the parts of one run agree on each cell's compiler, flags and commit.
static void add_cells(GChecksum *sum, const Plan *plan)
{
    Workload *blank = workload_new("", "/");
    for (guint cell = 0; cell < plan->experiment->grid->cells->len; cell++) {
        const Build *build = plan_builds(plan, 0)[cell];
        g_autoptr(Recipe) recipe = recipe_new(plan->experiment, blank, cell);
        g_autofree char *flags = build->toolchain ? recipe_describe(recipe) : NULL;
        checksum_add(sum, flags);
        checksum_add(sum, build->toolchain ? build->toolchain->version : NULL);
        checksum_add(sum, build->recipe->commit);
    }
    workload_free(blank);
}

Fingerprint fingerprint_of(const Plan *plan)
{
    g_autofree char *cpu = host_cpu_name("/");
    g_autofree char *kernel = host_kernel();
    g_autofree char *allowed = topology_allowed_cpus(plan->topology);
    g_autoptr(GChecksum) setting = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_add_words(setting, (const char *[]){g_get_host_name(), cpu, kernel, allowed, NULL});
    add_settings(setting, plan->experiment);
    add_cells(setting, plan);
    Fingerprint fingerprint = {0};
    g_autoptr(GChecksum) all = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) names = g_checksum_new(G_CHECKSUM_SHA256);
    pointers_for_each (const Workload, workload, plan->experiment->workloads) {
        checksum_add(names, workload->name);
        g_autoptr(GChecksum) sum = g_checksum_copy(setting);
        add_commands(sum, workload);
        add_builds_and_inputs(sum, plan, workload_index);
        words_append(&fingerprint.subjects, g_checksum_get_string(sum));
    }
    checksum_add_words(all, WORDS(fingerprint.subjects));
    const Measure *measure = &plan->experiment->measure;
    fingerprint.setting = g_strdup(g_checksum_get_string(setting));
    fingerprint.scope = g_strjoin(" ", fingerprint.setting, g_checksum_get_string(names), NULL);
    fingerprint.whole =
        g_strdup_printf("%s %s %u %g", fingerprint.scope, g_checksum_get_string(all),
                        measure->rounds, measure->budget_seconds);
    return fingerprint;
}
