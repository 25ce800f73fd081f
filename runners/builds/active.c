#include "runners/builds/active.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/builds/calls.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/inputs/manifest.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/project/project.h"
#include "runners/builds/script.h"
#include "runners/builds/served_run.h"
#include "runners/builds/training_steps.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"

#include <string.h>
#include <unistd.h>

ActiveBuild *active_new(Build *build, const Build *base)
{
    return NEW(ActiveBuild, build, base, .log = g_string_new(NULL), .messages = g_string_new(NULL),
               .sharers = g_ptr_array_new());
}

void task_free(gpointer data)
{
    Task *task = data;
    child_kill(&task->child);
    g_free(task->log_path);
    g_free(task);
}

// NULL after the last. One that is borrowed or has no steps is passed over.
static const BuildPhase *current_phase(ActiveBuild *active)
{
    const GPtrArray *phases = active->build->phases;
    while (active->phase < phases->len &&
           (((BuildPhase *)phases->pdata[active->phase])->steps->len == 0 ||
            ((BuildPhase *)phases->pdata[active->phase])->borrowed))
        active->phase++;
    return active->phase < phases->len ? phases->pdata[active->phase] : NULL;
}

// An empty folder is what keeps counts from piling up over earlier trainings.
static gboolean begin_build(ActiveBuild *active, GError **error)
{
    Build *build = active->build;
    active->began_us = g_get_real_time();
    build->compile_seconds = build_compiled(build) != build ? active->base->compile_seconds : 0;
    if (active->base)
        memcpy(build->needs, active->base->needs, sizeof build->needs);
    if (!folder_reset(build->folder, error))
        return FALSE;
    for (guint i = 0; i < build->files->len; i += 2) {
        g_autofree char *path = build_path(build, build->files->pdata[i]);
        const char *text = build->files->pdata[i + 1];
        if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE,
                                      g_str_has_prefix(text, "#!") ? 0777 : 0666, error))
            return FALSE;
    }
    return TRUE;
}

gboolean active_can_start(ActiveBuild *active)
{
    const gboolean waits = active->base && !active->base->finished;
    const BuildPhase *phase = active->build->finished || waits ? NULL : current_phase(active);
    if (!phase || active->started == phase->steps->len)
        return FALSE;
    BuildStep *const *next = (BuildStep *const *)phase->steps->pdata + active->started;
    return active->started == active->ended || (next[-1]->parallel && next[0]->parallel);
}

static Work work_of(const BuildPhase *phase)
{
    return phase->kind == PHASE_TRAIN ? WORK_TRAINING : WORK_TOOL;
}

gboolean active_start_step(ActiveBuild *active, double timeout_seconds, GPtrArray *tasks,
                           GError **error)
{
    Build *build = active->build;
    const BuildPhase *phase = current_phase(active);
    const gboolean is_first = active->started == 0, trains = phase->kind == PHASE_TRAIN;
    if ((!active->began_us && !begin_build(active, error)) ||
        (is_first && trains && !training_begin(build, phase, timeout_seconds, error)) ||
        (is_first && phase->kind == PHASE_PROJECT && !project_copy(build, error)))
        return FALSE;
    BuildStep *step = phase->steps->pdata[active->started++];
    Task *task = NEW(Task, .active = active, .step = step,
                     .log_path = g_strdup_printf("%s/step-%u.log", build->folder, active->started));
    g_ptr_array_add(tasks, task);

    g_auto(GStrv) argv = words_concat(WORDS(step->argv), WORDS(step->tracking_argv));
    // A server's training keeps its own time, so that it can say which part ran out.
    g_autofree char *limit = served_run_limit(timeout_seconds);
    if (step->served_result)
        words_append(&argv, limit);
    g_auto(GStrv) environment = trains ? g_strdupv(build->environment) : calls_environment(build);
    // What a candidate's compiler leaves when it crashes or is killed goes with the folder.
    g_autofree char *temporary = g_strconcat("TMPDIR=", build->folder, NULL);
    // The write guard may cover the usual folder for temporary files too.
    const gboolean is_guarded = phase->kind == PHASE_PROJECT && sources_absolute_mention(build);
    if (is_guarded || (build->is_candidate && !trains))
        words_append(&environment, temporary);
    words_extend(&environment, WORDS(step->environment));
    words_extend(&environment, WORDS(step->tracking_environment));
    const Needs needs = transient_needs(build, work_of(phase));
    const ChildSpec spec = {.argv = WORDS(argv),
                            .folder = step->folder ? step->folder : build->recipe->workload->root,
                            .environment = WORDS(environment),
                            .log_path = task->log_path,
                            .output_path = phase->kind == PHASE_LINK ? step->report : NULL,
                            .timeout_seconds = trains && !step->served_result ? timeout_seconds : 0,
                            .needs = &needs,
                            .read_only = is_guarded ? build->recipe->workload->dir : NULL,
                            .writable = build->folder};
    return child_start(&task->child, &spec, error);
}

// A project's wrapper keeps them from the build system.
static void add_calls_messages(GString *text, const Build *build)
{
    owned_for_each (const Call, call, calls_of_build(build))
        g_string_append(text, call->messages);
}

// A search reads what its replays print, and nobody reads their commands.
static gboolean has_log(const Build *build)
{
    return !build->origin || !build->is_candidate;
}

static void log_step(ActiveBuild *active, const BuildPhase *phase, const Task *task,
                     const char *output)
{
    const Build *build = active->build;
    g_string_append(active->messages, output);
    if (!has_log(build)) {
        g_string_append(active->log, output);
        return;
    }
    g_autofree char *command = script_step(build, task->step, TRUE);
    const gboolean is_around_remarks = build->recipe->inquiry != INQUIRY_NONE &&
                                       (phase->kind == PHASE_PROJECT || phase->kind == PHASE_TRAIN);
    g_autofree char *masked = is_around_remarks ? environment_mask(build->recipe, output) : NULL;
    g_string_append_printf(active->log, "$ %s\n%s", command, masked ? masked : output);
    if (*output && !g_str_has_suffix(output, "\n"))
        g_string_append_c(active->log, '\n');
    if (is_around_remarks && phase->final)
        add_calls_messages(active->log, build);
}

// A compiler's remarks are read back from the log, so there only the steps around it are masked.
static gboolean save_log(const ActiveBuild *active, GError **error)
{
    const Build *build = active->build;
    g_autofree char *path = build_path(build, BUILD_LOG_NAME);
    g_autofree char *masked = build->recipe->inquiry == INQUIRY_NONE
                                  ? environment_mask(build->recipe, active->log->str)
                                  : NULL;
    return g_file_set_contents(path, masked ? masked : active->log->str, -1, error);
}

// A failure too may come of a file that was only half saved.
static gboolean end_build(ActiveBuild *active, GError **error)
{
    Build *build = active->build;
    build->finished = TRUE;
    g_autofree char *detail = build->detail;
    build->detail = detail ? environment_mask(build->recipe, detail) : NULL;
    build->printed = has_log(build) ? NULL : g_strdup(active->log->str);
    if ((has_log(build) && !save_log(active, error)) ||
        (!build->origin && !manifest_conclude(build, active->began_us, error)))
        return FALSE;
    return build->status == STATUS_PENDING ? build_save_needs(build, error)
                                           : transient_note_failure(build, error);
}

// Those that come next, up to a phase with steps.
static gboolean give_proofs(ActiveBuild *active, GError **error)
{
    Build *build = active->build;
    for (guint i = active->phase; i < build->phases->len && !build->finished; i++) {
        const BuildPhase *phase = build->phases->pdata[i];
        if (phase->steps->len || build->origin)
            break;
        if (!phase->prove)
            continue;
        g_autoptr(GString) messages = g_string_new(active->log->str);
        add_calls_messages(messages, build);
        if (!phase->prove(build, phase, messages->str, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean follow_failed_base(ActiveBuild *active, GError **error)
{
    const Build *base = active->base;
    if (active->build->finished || !base || base->status == STATUS_PENDING ||
        base->status == STATUS_OK)
        return TRUE;
    g_autofree char *messages = build_messages(base);
    g_string_append(active->log, messages);
    build_fail(active->build, base->status, g_strdup(base->detail));
    active->build->disturbed = base->disturbed;
    return begin_build(active, error) && end_build(active, error);
}

gboolean task_end(const Task *task, GError **error)
{
    ActiveBuild *active = task->active;
    Build *build = active->build;
    const BuildPhase *phase = current_phase(active);
    g_autofree char *output = phase->kind == PHASE_TRAIN || task->child.overrun.limit
                                  ? file_read_tail(task->log_path)
                                  : file_read_text(task->log_path);
    unlink(task->log_path);
    active->ended++;
    if (build->finished)
        return TRUE;
    log_step(active, phase, task, output ? output : "");
    needs_include(&build->needs[work_of(phase)], task->child.needed);
    task->step->cpu_seconds = task->child.cpu_seconds;
    build->compile_seconds += phase->final ? task->child.cpu_seconds : 0;
    if (!folder_check_space(build->folder, error))
        return FALSE;
    const char *messages = active->messages->str;
    build->overrun = task->child.overrun;
    if (task->child.wait_status != 0 && (!task->step->may_fail || build->overrun.limit))
        return blame_step(build, phase, task->step, &task->child, messages, error) &&
               end_build(active, error);
    if (active->ended < phase->steps->len)
        return TRUE;
    if (phase->kind == PHASE_PROJECT)
        project_prove(build, phase);
    if (!build->finished && phase->prove && !phase->prove(build, phase, messages, error))
        return FALSE;
    g_string_truncate(active->messages, 0);
    active->phase++;
    active->started = active->ended = 0;
    return give_proofs(active, error) &&
           ((!build->finished && current_phase(active)) || end_build(active, error));
}

gboolean active_follow_others(ActiveBuild *active, GError **error)
{
    if (!follow_failed_base(active, error))
        return FALSE;
    const Build *made = active->build;
    while (made->finished && active->sharers->len) {
        Build *build = g_ptr_array_remove_index_fast(active->sharers, 0);
        if (build->finished)
            continue;
        build->finished = TRUE;
        build->status = made->status;
        build->detail = g_strdup(made->detail);
        build->compile_seconds = made->compile_seconds;
        build->is_candidate = made->is_candidate;
        memcpy(build->needs, made->needs, sizeof build->needs);
    }
    return TRUE;
}
