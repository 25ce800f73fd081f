#include "runners/campaign/build_watch.h"

#include "matrix/each.h"
#include "runners/campaign/forecast.h"
#include "runners/measure/failure.h"
#include "runners/measure/launch.h"
#include "runners/process/interrupt.h"

#include <math.h>

// Running a baseline early costs two runs, so it must have this much to save. Otherwise the next
// cell's check shows the same.
enum { BUILDS_WORTH_SAVING = 3, SECONDS_WORTH_SAVING = 3 };
// Of a time limit.
#define SHARE_FOR_BUILDS 0.75
// Out of the way of the slots that the checks use before these logs are kept.
enum { FIRST_SLOT = 50 };

struct BuildWatch {
    const Plan *plan;
    const Runner *runners;
    GArray *entries; // by workload: the baseline's early run; pending until it is due
    double limit_seconds;
    gint64 began_us;
    gboolean has_forecast;
    guint unbuilt;
};

static Entry *entry_of(const BuildWatch *watch, guint workload)
{
    return &g_array_index(watch->entries, Entry, workload);
}

BuildWatch *build_watch_new(const Plan *plan, const Runner *runners)
{
    BuildWatch *watch = g_new0(BuildWatch, 1);
    *watch = (BuildWatch){.plan = plan,
                          .runners = runners,
                          .entries = entries_new(),
                          .limit_seconds = interrupt_seconds_left(),
                          .began_us = g_get_monotonic_time()};
    const guint cell = plan->experiment->grid->baseline;
    for (guint i = 0; i < plan->experiment->workloads->len; i++) {
        const Entry entry = {
            .cell = cell, .build = runners[i].builds[cell], .slot = FIRST_SLOT + i};
        g_array_append_val(watch->entries, entry);
    }
    return watch;
}

void build_watch_free(BuildWatch *watch)
{
    g_array_unref(watch->entries);
    g_free(watch);
}

static gboolean is_made(const Build *build)
{
    return build->finished && build->status == STATUS_PENDING;
}

static guint count_unfinished(const BuildWatch *watch)
{
    guint count = 0;
    pointers_for_each (const Build, build, watch->plan->builds)
        count += !build->finished;
    return count;
}

// Twice if its output is to be the model, and for no longer than the builds that it could save.
static gboolean run_baseline(const BuildWatch *watch, guint workload, double seconds,
                             GError **error)
{
    Runner runner = watch->runners[workload];
    Measure measure = *runner.measure;
    measure.timeout_seconds = fmin(measure.timeout_seconds, seconds);
    runner.measure = &measure;
    g_debug("%s: running the baseline now, to see whether its output will do",
            runner.workload->name);
    g_autoptr(Pinning) pinning = pinning_new(watch->plan->topology, measure.cpus, NULL, error);
    g_autoptr(Launcher) launcher = pinning ? launcher_new(pinning_apply, pinning, error) : NULL;
    runner.launcher = launcher;
    runner.pinning = pinning;
    Entry *entry = entry_of(watch, workload);
    const RunMode mode = {.kind = TRIAL_CHECK};
    const gboolean ok = launcher && runner_run(&runner, entry, 1, mode, error) &&
                        (entry->status != STATUS_OK || !runner.model.output ||
                         runner_run(&runner, entry, 1, mode, error));
    if (entry->status != STATUS_OK &&
        !(runner.model.output && entry->status == STATUS_WRONG_OUTPUT))
        entry->status = STATUS_SKIPPED; // any other failure is for the real check to find
    runner_clear(&runner);
    return ok;
}

// Workloads may share a build.
static void skip_builds_of_unsteady(const BuildWatch *watch)
{
    const Plan *plan = watch->plan;
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < watch->entries->len; i++)
        for (guint cell = 0; cell < plan->experiment->grid->cells->len; cell++)
            if (entry_of(watch, i)->status != STATUS_WRONG_OUTPUT)
                g_hash_table_add(needed, plan_builds(plan, i)[cell]);
    pointers_for_each (Build, build, plan->builds)
        if (!build->finished && !g_hash_table_contains(needed, build))
            build_fail(build, STATUS_SKIPPED,
                       g_strdup("not built, since the baseline's output changes from run to run"));
}

static gboolean try_baselines(BuildWatch *watch, GError **error)
{
    const Plan *plan = watch->plan;
    const Builder *builder = watch->runners->builder;
    const guint left = count_unfinished(watch);
    const double elapsed = (double)(g_get_monotonic_time() - watch->began_us) / 1e6;
    if (left == 0 || (left < BUILDS_WORTH_SAVING && elapsed < SECONDS_WORTH_SAVING))
        return TRUE;
    const double to_build = forecast_build_seconds(plan, builder->jobs, elapsed);
    gboolean all_built = TRUE;
    double run_seconds = 0;
    for (guint i = 0; i < watch->entries->len; i++) {
        Entry *entry = entry_of(watch, i);
        const Workload *workload = watch->runners[i].workload;
        all_built &= entry->build->finished;
        if (entry->status == STATUS_PENDING && is_made(entry->build) &&
            entry->build->recipe->runs &&
            (workload->metrics ||
             (!workload->unchecked && !workload->check && !workload->expect))) {
            const double saved = fmax(to_build, elapsed);
            if (!run_baseline(watch, i, fmax(saved, SECONDS_WORTH_SAVING), error))
                return FALSE;
            if (entry->status == STATUS_WRONG_OUTPUT)
                skip_builds_of_unsteady(watch);
        }
        run_seconds += entry->status == STATUS_OK ? (double)entry->reading.wall_ns / 1e9 : NAN;
    }
    if (all_built && !watch->has_forecast && count_unfinished(watch))
        forecast_whole(plan, builder, to_build, run_seconds);
    watch->has_forecast |= all_built;
    return TRUE;
}

// Only once this command has finished a build, so that repeating it always gets further.
static void keep_time_to_measure(BuildWatch *watch)
{
    if (!(interrupt_seconds_left() < (1 - SHARE_FOR_BUILDS) * watch->limit_seconds) ||
        isinf(watch->limit_seconds))
        return;
    const Plan *plan = watch->plan;
    gboolean got_further = FALSE, can_compare = FALSE;
    for (guint i = 0; i < watch->entries->len; i++)
        for (guint cell = 0; cell < plan->experiment->grid->cells->len; cell++) {
            const Build *build = plan_builds(plan, i)[cell], *baseline = entry_of(watch, i)->build;
            got_further |= is_made(build) && !build->reused;
            can_compare |= is_made(build) && is_made(baseline) && build != baseline;
        }
    for (guint i = 0; got_further && can_compare && i < plan->builds->len; i++) {
        Build *build = plan->builds->pdata[i];
        watch->unbuilt += !build->finished;
        if (!build->finished)
            build_fail(build, STATUS_SKIPPED, g_strdup("not built within the time limit"));
    }
}

static gboolean look(void *watch, GError **error)
{
    keep_time_to_measure(watch);
    return try_baselines(watch, error);
}

gboolean build_watch_run(BuildWatch *watch, GError **error)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    g_ptr_array_extend(builds, watch->plan->builds, NULL, NULL);
    for (guint i = watch->entries->len; i-- > 0;) {
        Build *baseline = watch->runners[i].builds[entry_of(watch, i)->cell];
        g_ptr_array_remove(builds, baseline);
        g_ptr_array_insert(builds, 0, baseline);
    }
    Builder builder = *watch->runners->builder;
    builder.watch = look;
    builder.watch_data = watch;
    return builder_run(&builder, builds, "building", error);
}

gboolean build_watch_put_failures(BuildWatch *watch, GError **error)
{
    for (guint i = 0; i < watch->entries->len; i++) {
        Runner runner = watch->runners[i];
        if (entry_of(watch, i)->status == STATUS_WRONG_OUTPUT &&
            !runner_put_status(&runner, entry_of(watch, i), error))
            return FALSE;
    }
    return TRUE;
}

guint build_watch_count_unbuilt(const BuildWatch *watch)
{
    return watch->unbuilt;
}
