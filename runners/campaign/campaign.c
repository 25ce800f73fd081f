#include "runners/campaign/campaign.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/stats/sharing.h"
#include "runners/builds/project/project.h"
#include "runners/builds/transient.h"
#include "runners/campaign/build_watch.h"
#include "runners/campaign/differences.h"
#include "runners/campaign/opening.h"
#include "runners/git/git.h"
#include "runners/measure/failure.h"
#include "runners/measure/pace.h"
#include "runners/measure/stages.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/remarks/collect.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    const char *work; // for saying that it was left out
    gboolean (*run)(Runner *runner, GError **error);
    QueueKind queue;
    double share; // of the time that is left under a limit; what it does not use goes to the next
} Stage;

// The order of measuring. Each stage is done for every workload before the next begins, so the
// verdicts come first, and a time limit cuts off what matters least.
static const Stage checking = {"checking the output", verify_cells, QUEUE_ALL, 1};
static const Stage stages[] = {
    {"the quick look", race_for_quick_look, QUEUE_QUICK_LOOK, 0.7},
    {"rounds for open verdicts", race_for_verdicts, QUEUE_ALL, 0.7},
    {"layout checks and closer intervals", race_for_report, QUEUE_ALL, 0.6},
    {"rounds where no loss has shown", race_for_report, QUEUE_DEEPER, 0.3},
    {"fresh rounds for the recommendation", race_for_recommendation, QUEUE_ALL, 0.5},
    {"profiles", profile_cells, QUEUE_LOSSES, 0.7},
    {"the compiler's remarks", remarks_collect, QUEUE_LOSSES, 1},
};
// Under a time limit, a workload may take one of so many parts of what its stage has left.
enum { STAGE_COUNT = G_N_ELEMENTS(stages), MOST_PARTS = 3 };

typedef struct {
    const Campaign *campaign;
    Runner *runners;
    GArray *places; // guint: each runner's
    Pinning *pinning;
    gboolean done[STAGE_COUNT];
} Course;

// In a folder that is not yet one of results, an entry under a name that the tool would take.
static const char *find_foreign_entry(const char *folder)
{
    static const char *const ours[] = {"results.db", "report.md", "report.json", "bug",  "bugs",
                                       "reduced",    "searches",  "compilers",   "slurm"};
    for (gsize i = 0; i < G_N_ELEMENTS(ours); i++)
        if (folder_holds(folder, ours[i]))
            return i ? ours[i] : NULL;
    return NULL;
}

int campaign_claim_folder(const char *folder, GError **error)
{
    const int lock = g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0
                         ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                         : -1;
    if (lock < 0) {
        fail_input(error, "cannot use %s for results: %s", folder, g_strerror(errno));
        return -1;
    }
    const char *foreign = find_foreign_entry(folder);
    if (foreign)
        fail_input(error, "%s is no results folder, and its '%s' would be overwritten", folder,
                   foreign);
    else if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail_input(error, "another optmatrix is running in %s", folder);
    else
        return lock;
    close(lock);
    return -1;
}

// All cells of a workload load the same files, so one that loads only its own code clears the rest.
static gboolean refuse_unreached_loads(const Plan *plan, GError **error)
{
    const Experiment *experiment = plan->experiment;
    for (guint i = 0; i < experiment->workloads->len; i++) {
        const Workload *workload = experiment->workloads->pdata[i];
        for (guint cell = 0; workload->build && cell < experiment->grid->cells->len; cell++) {
            Build *build = plan_builds(plan, i)[cell];
            char *problem = NULL;
            if (build->status != STATUS_PENDING || !build->recipe->runs)
                continue;
            if (!arrival_check_loaded(build_compiled(build), workload,
                                      experiment->measure.timeout_seconds, &problem, error))
                return FALSE;
            if (!problem)
                break;
            build_fail(build, STATUS_BUILD_FAILED, problem);
        }
    }
    return TRUE;
}

static gboolean build_all(const Campaign *campaign, const Runner *runners, GArray *baselines,
                          guint *unbuilt, GError **error)
{
    const GPtrArray *builds = campaign->plan->builds;
    if (!build_watch_run(campaign->plan, runners, baselines, unbuilt, error) ||
        !builds_check_undisturbed(builds, error) || !refuse_unreached_loads(campaign->plan, error))
        return FALSE;
    differences_refuse_unreached(campaign->plan);
    transient_end(campaign->plan->cache); // what a search that never ended has left
    guint reused = 0, failed = 0;
    pointers_for_each (const Build, build, builds) {
        reused += build->reused && build->toolchain;
        failed += status_is_failure(build->status) ? 1 : 0;
    }
    if (reused)
        progress_note(campaign->progress, "reused %u of %u builds", reused, builds->len);
    if (failed && failed < builds->len)
        progress_note(campaign->progress, "%u of %u builds failed; going on with the rest", failed,
                      builds->len);
    return TRUE;
}

static gboolean run_stage(const Course *course, const Stage *stage, Runner *runner,
                          Allowance allowance, GError **error)
{
    const Campaign *campaign = course->campaign;
    g_autofree char *slot = runner_slot_path(runner, 0, "");
    g_autofree char *slots = g_canonicalize_filename("..", slot);
    git_confine(slots);
    g_autoptr(Launcher) launcher = launcher_new(pinning_apply, course->pinning, error);
    runner->launcher = launcher;
    runner->pinning = course->pinning;
    runner->counting = FALSE;
    runner->allowance = allowance;
    const gboolean ok = launcher &&
                        pinning_verify(course->pinning, launcher_pid(launcher), error) &&
                        stage->run(runner, error) &&
                        (!campaign->step || campaign->step(runner, campaign->data, error));
    runner->launcher = NULL;
    if (runner->workload->check || runner->workload->prepare || runner->workload->setup)
        child_kill_orphans();
    return ok;
}

static Queue queue_for(const Course *course, const Stage *stage)
{
    const Measure *measure = course->runners->measure;
    return (Queue){store_results(course->campaign->store), course->places, stage->queue,
                   .has_own_budgets = measure->budget_seconds > 0 || measure->rounds ||
                                      measure->insists || course->campaign->only_races};
}

static gboolean run_queue(Course *course, guint stage, double share, GError **error)
{
    const double kept_back = share < 1 ? (1 - share) * interrupt_seconds_left() : 0;
    g_auto(Queue) queue = queue_for(course, &stages[stage]);
    gboolean ran_out = FALSE;
    const gboolean is_wanted = queue.kind != QUEUE_LOSSES || !course->campaign->only_races;
    for (guint i = 0; is_wanted && queue_next(&queue, &i);) {
        const double left = isinf(kept_back) ? INFINITY : interrupt_seconds_left() - kept_back;
        const Allowance allowance = {left / MIN(queue.waiting->len + 1, MOST_PARTS), queue.look,
                                     FALSE};
        if (!run_stage(course, &stages[stage], &course->runners[i], allowance, error))
            return FALSE;
        ran_out |= course->runners[i].allowance.ran_out;
    }
    course->done[stage] = !ran_out;
    return TRUE;
}

static void list_left_out(const Course *course, GPtrArray *left_out)
{
    for (guint stage = 0; stage < STAGE_COUNT; stage++) {
        const Queue queue = queue_for(course, &stages[stage]);
        if (!course->done[stage] && queue_is_needed(&queue))
            g_ptr_array_add(left_out, g_strdup(stages[stage].work));
    }
}

// Every stage goes on from the records, so one that has nothing left to do costs nothing. The
// second pass uses up the time that the first kept back.
static gboolean run_passes(Course *course, GError **error)
{
    gboolean is_done = TRUE;
    for (guint stage = 0; stage < STAGE_COUNT; stage++) {
        if (!run_queue(course, stage, stages[stage].share, error))
            return FALSE;
        is_done &= course->done[stage];
    }
    for (guint stage = 0; !is_done && stage < STAGE_COUNT; stage++)
        if (!run_queue(course, stage, 1, error))
            return FALSE;
    return TRUE;
}

// Adds to `left_out` what the time limit cut off; that is an error only where it stopped a process.
static gboolean run_stages(const Campaign *campaign, Runner *runners, Pinning *pinning,
                           GPtrArray *left_out, GError **error)
{
    const guint count = campaign->plan->experiment->workloads->len;
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    Course course = {campaign, runners, places, .pinning = pinning};
    gboolean ok = TRUE;
    for (guint i = 0; i < count; i++) {
        g_array_append_val(places, runners[i].index);
        ok = ok &&
             run_stage(&course, &checking, &runners[i], (Allowance){.seconds = INFINITY}, error);
    }
    if (campaign->step)
        return ok;
    if (ok)
        pace_announce(runners, count);
    else
        g_ptr_array_add(left_out, g_strdup(checking.work));
    ok = ok && run_passes(&course, error);
    list_left_out(&course, left_out);
    return ok;
}

// A run that the time limit cut short stays unfinished, so that the same command goes on with it.
static gboolean close_run(const Campaign *campaign, const Opening *opening, gboolean ok,
                          GPtrArray *left_out, GError **error)
{
    if (!ok && !g_error_matches(*error, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME))
        return FALSE;
    RunRecord run = store_results(campaign->store)->run;
    const gboolean is_done = ok && left_out->len == 0;
    run.finished = is_done && !opening->stays_unfinished;
    g_ptr_array_add(left_out, NULL);
    g_autofree char *text = g_strjoinv("; ", (char **)left_out->pdata);
    run.left_out = *text ? text : NULL;
    store_put(campaign->store, TABLE_RUNS, (Place){0}, &run);
    if (!store_commit(campaign->store, ok ? error : NULL))
        return FALSE;
    if (ok && !is_done)
        fail_as(error, ERROR_OUT_OF_TIME, "the time limit ran out");
    return is_done;
}

static gboolean build_and_measure(const Campaign *campaign, Runner *runners, GError **error)
{
    g_autoptr(GArray) baselines = entries_new();
    guint unbuilt = 0;
    if (!campaign->step && !build_all(campaign, runners, baselines, &unbuilt, error))
        return FALSE;
    g_auto(Opening) opening = {campaign->plan,     campaign->store,
                               campaign->progress, campaign->invocation,
                               campaign->more,     .is_step = campaign->step != NULL};
    if (!opening_begin(&opening, runners, error))
        return FALSE;
    array_for_each (const Entry, baseline, baselines)
        if (baseline->status == STATUS_WRONG_OUTPUT &&
            !runner_put_status(&runners[baseline_index], baseline, error))
            return FALSE;
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
    if (unbuilt) {
        g_ptr_array_add(left_out,
                        g_strdup_printf("%u of %u builds", unbuilt, campaign->plan->builds->len));
        RunRecord run = store_results(campaign->store)->run;
        run.unbuilt = (int)unbuilt;
        store_put(campaign->store, TABLE_RUNS, (Place){0}, &run);
    }
    const gboolean ok = run_stages(campaign, runners, opening.pinning, left_out, error);
    opening_put_earlier(&opening);
    g_autofree char *scratch = g_build_filename(runners->results_folder, SCRATCH_NAME, NULL);
    if (ok)
        folder_remove(scratch);
    return close_run(campaign, &opening, ok, left_out, error);
}

gboolean campaign_run(const Campaign *campaign, GError **error)
{
    const Plan *plan = campaign->plan;
    const Experiment *experiment = plan->experiment;
    Builder builder = plan_builder(plan, campaign->progress);
    builder.jobs = campaign->jobs ? campaign->jobs : builder.jobs;
    const SamplerMode sampler = sampler_probe();
    g_autofree Runner *runners = g_new0(Runner, experiment->workloads->len);
    for (guint i = 0; i < experiment->workloads->len; i++)
        runners[i] = (Runner){.store = campaign->store,
                              .workload = experiment->workloads->pdata[i],
                              .grid = experiment->grid,
                              .measure = &experiment->measure,
                              .builds = plan_builds(plan, i),
                              .builder = &builder,
                              .events = plan->events,
                              .sampler = sampler,
                              .progress = campaign->progress,
                              .results_folder =
                                  campaign->work_folder ? campaign->work_folder : plan->folder};
    const gboolean ok = build_and_measure(campaign, runners, error);
    for (guint i = 0; i < experiment->workloads->len; i++)
        runner_clear(&runners[i]);
    return ok;
}
