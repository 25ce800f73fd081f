#include "runners/campaign/build_watch.h"

#include "matrix/each.h"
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

typedef struct {
    const Plan *plan;
    const Runner *runners;
    GArray *entries; // by workload: the baseline's early run; pending until it is due
    double limit_seconds;
    gint64 began_us;
    guint unbuilt;
    gboolean *has_told; // by workload: of a failure
} BuildWatch;

static Entry *entry_of(const BuildWatch *watch, guint workload)
{
    return &g_array_index(watch->entries, Entry, workload);
}

static gboolean is_made(const Build *build)
{
    return build->finished && build->status == STATUS_PENDING;
}

// Workloads may share a build.
static gboolean is_needed(const BuildWatch *watch, const Build *build)
{
    array_for_each (const Entry, entry, watch->entries)
        for (guint cell = 0; cell < watch->plan->experiment->grid->cells->len; cell++)
            if (entry->status != STATUS_WRONG_OUTPUT &&
                plan_builds(watch->plan, entry_index)[cell] == build)
                return TRUE;
    return FALSE;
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

// No build starts while the baseline runs, so it is tried only where its own builds are worth it.
static gboolean try_baseline(BuildWatch *watch, guint workload, GError **error)
{
    const Workload *own = watch->runners[workload].workload;
    const Entry *entry = entry_of(watch, workload);
    const gboolean is_model = own->metrics || (!own->unchecked && !own->check && !own->expect);
    if (entry->status != STATUS_PENDING || !is_made(entry->build) || !entry->build->recipe->runs ||
        !is_model)
        return TRUE;
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    for (guint cell = 0; cell < watch->plan->experiment->grid->cells->len; cell++)
        if (!plan_builds(watch->plan, workload)[cell]->finished)
            g_ptr_array_add(builds, plan_builds(watch->plan, workload)[cell]);
    // Each of the others will take about as long as the baseline did.
    const guint workloads = watch->entries->len;
    const double each = workloads > 1 ? entry->build->compile_seconds
                                      : (double)(g_get_monotonic_time() - watch->began_us) / 1e6;
    const double saved = each * fmax(1, (double)builds->len / watch->runners->builder->jobs);
    const gboolean are_many = workloads == 1 && builds->len >= BUILDS_WORTH_SAVING;
    if (builds->len == 0 || !(are_many || saved >= SECONDS_WORTH_SAVING))
        return TRUE;
    if (!run_baseline(watch, workload, fmax(saved, SECONDS_WORTH_SAVING), error))
        return FALSE;
    pointers_for_each (Build, build, builds)
        if (!is_needed(watch, build))
            build_fail(build, STATUS_SKIPPED,
                       g_strdup("not built, since the baseline's output changes from run to run"));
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
    pointers_for_each (Build, build, plan->builds)
        if (got_further && can_compare && !build->finished) {
            watch->unbuilt++;
            build_fail(build, STATUS_SKIPPED, g_strdup("not built within the time limit"));
        }
}

// Only the first of each workload, since its other cells mostly fail alike.
static void tell_failures(BuildWatch *watch)
{
    const Grid *grid = watch->plan->experiment->grid;
    for (guint i = 0; watch->entries->len > 1 && i < watch->entries->len; i++)
        for (guint cell = 0; cell < grid->cells->len && !watch->has_told[i]; cell++) {
            const Build *build = plan_builds(watch->plan, i)[cell];
            watch->has_told[i] = build->finished && status_is_failure(build->status);
            if (watch->has_told[i])
                progress_failure(watch->runners->progress, watch->runners[i].workload->name,
                                 "%s: %s: %s", grid_cell(grid, cell)->id,
                                 status_names[build->status], build->detail);
        }
}

static gboolean look(void *data, GError **error)
{
    BuildWatch *watch = data;
    keep_time_to_measure(watch);
    tell_failures(watch);
    for (guint i = 0; i < watch->entries->len; i++)
        if (!try_baseline(watch, i, error))
            return FALSE;
    return TRUE;
}

gboolean build_watch_run(const Plan *plan, const Runner *runners, GArray *baselines, guint *unbuilt,
                         GError **error)
{
    g_autofree gboolean *has_told = g_new0(gboolean, plan->experiment->workloads->len);
    BuildWatch watch = {plan, runners, baselines, interrupt_seconds_left(), g_get_monotonic_time(),
                        0,    has_told};
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    g_ptr_array_extend(builds, plan->builds, NULL, NULL);
    const guint cell = plan->experiment->grid->baseline;
    for (guint i = plan->experiment->workloads->len; i-- > 0;) {
        Build *build = runners[i].builds[cell];
        g_array_prepend_vals(baselines, &(Entry){cell, build, .slot = FIRST_SLOT + i}, 1);
        g_ptr_array_remove(builds, build);
        g_ptr_array_insert(builds, 0, build);
    }
    Builder builder = *runners->builder;
    builder.watch = look;
    builder.watch_data = &watch;
    const gboolean ok = builder_run(&builder, builds, "building", error);
    tell_failures(&watch);
    *unbuilt = watch.unbuilt;
    return ok;
}
