#include "runners/campaign/stages.h"

#include "runners/campaign/forecast.h"
#include "runners/git/git.h"
#include "runners/measure/profile.h"
#include "runners/measure/race.h"
#include "runners/measure/verify.h"
#include "runners/process/child.h"
#include "runners/process/interrupt.h"
#include "runners/remarks/collect.h"

#include <math.h>

typedef struct {
    const char *work; // for saying that it was left out
    gboolean (*run)(Runner *runner, GError **error);
    double share; // of the time that is left under a limit; what it does not use goes to the next
} Stage;

static const Stage checking = {"checking the output", verify_cells, 1};
static const Stage whole[] = {
    {"rounds for open verdicts", race_for_verdicts, 0.7},
    {"layout checks and closer intervals", race_for_report, 0.6},
    {"fresh rounds for the recommendation", race_for_recommendation, 0.5},
    {"profiles", profile_cells, 0.7},
    {"the compiler's remarks", remarks_collect, 1},
};
enum { STAGE_COUNT = G_N_ELEMENTS(whole) };

typedef struct {
    const Campaign *campaign;
    Runner *runners;
    guint count;
    Pinning *pinning;
    gboolean *done; // by stage of `whole`, then by workload
} Course;

// A step of a search has one workload, and does all of its work here.
static gboolean go_on_from_check(const Campaign *campaign, Runner *runner, GError **error)
{
    return (!campaign->after_check || campaign->after_check(runner, campaign->data, error)) &&
           (campaign->depth != DEPTH_RACE || race_for_step(runner, error));
}

static gboolean run_stage(const Course *course, const Stage *stage, Runner *runner, double seconds,
                          GError **error)
{
    g_autofree char *slot = runner_slot_path(runner, 0, "");
    g_autofree char *slots = g_canonicalize_filename("..", slot);
    git_confine(slots);
    g_autoptr(Launcher) launcher = launcher_new(pinning_apply, course->pinning, error);
    runner->launcher = launcher;
    runner->pinning = course->pinning;
    runner->counting = FALSE;
    runner->allowance = (Allowance){seconds, FALSE};
    const gboolean ok = launcher &&
                        pinning_verify(course->pinning, launcher_pid(launcher), error) &&
                        stage->run(runner, error) &&
                        (stage != &checking || go_on_from_check(course->campaign, runner, error));
    runner->launcher = NULL;
    if (runner->workload->check || runner->workload->prepare || runner->workload->setup)
        child_kill_strays();
    return ok;
}

static gboolean has_more_to_do(const Course *course, guint workload)
{
    for (guint stage = 0; stage < STAGE_COUNT; stage++)
        if (!course->done[stage * course->count + workload])
            return TRUE;
    return FALSE;
}

// Every stage goes on from the records, so one that has nothing left to do costs nothing.
static gboolean run_pass(const Course *course, gboolean keeps_time_back, GError **error)
{
    for (guint stage = 0; stage < STAGE_COUNT; stage++)
        for (guint i = 0; i < course->count; i++) {
            if (!has_more_to_do(course, i))
                continue;
            guint waiting = 0;
            for (guint later = i; later < course->count; later++)
                waiting += has_more_to_do(course, later) ? 1 : 0;
            const double share = keeps_time_back ? whole[stage].share : 1;
            Runner *runner = &course->runners[i];
            if (!run_stage(course, &whole[stage], runner,
                           share * interrupt_seconds_left() / waiting, error))
                return FALSE;
            course->done[stage * course->count + i] = !runner->allowance.ran_out;
        }
    return TRUE;
}

static void list_left_out(const Course *course, GPtrArray *left_out)
{
    for (guint stage = 0; stage < STAGE_COUNT; stage++) {
        g_autoptr(GString) names = g_string_new(NULL);
        guint undone = 0;
        for (guint i = 0; i < course->count; i++)
            if (!course->done[stage * course->count + i])
                g_string_append_printf(names, "%s%s", undone++ ? ", " : " of ",
                                       course->runners[i].workload->name);
        if (undone)
            g_ptr_array_add(left_out, g_strconcat(whole[stage].work,
                                                  undone < course->count ? names->str : "", NULL));
    }
}

gboolean stages_run(const Campaign *campaign, Runner *runners, Pinning *pinning,
                    GPtrArray *left_out, GError **error)
{
    const guint count = campaign->plan->experiment->workloads->len;
    g_autofree gboolean *done = g_new0(gboolean, (gsize)STAGE_COUNT * count);
    const Course course = {campaign, runners, count, pinning, done};
    gboolean ok = TRUE;
    for (guint i = 0; ok && i < count; i++)
        ok = run_stage(&course, &checking, &runners[i], INFINITY, error);
    if (campaign->depth != DEPTH_WHOLE)
        return ok;
    if (ok)
        forecast_measuring(campaign->plan, runners);
    else
        g_ptr_array_add(left_out, g_strdup(checking.work));
    ok = ok && run_pass(&course, TRUE, error) && run_pass(&course, FALSE, error);
    list_left_out(&course, left_out);
    return ok;
}
