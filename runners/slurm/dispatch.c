#include "runners/slurm/dispatch.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/machine/host.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/process/outbox.h"
#include "runners/slurm/client.h"

#include <errno.h>
#include <math.h>

enum {
    SHORTEST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 15000,
    FILE_DELAY_SECONDS = 90, // NFS may deny for a minute that a new file exists
    OUTAGE_SECONDS = 900,    // jobs live through a restart of the controller
};

// The parts of a task's file `ending`: the tool's exit code, and the node.
enum { ENDING_STATUS = 1, ENDING_NODE };

gboolean dispatch_open(Dispatch *dispatch, GError **error)
{
    // The name belongs to the folder, so a later command finds the jobs of one that was killed.
    g_autofree char *real = realpath(dispatch->slurm->folder, NULL);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : dispatch->slurm->folder, -1);
    dispatch->job_name = g_strdup_printf("optmatrix-%s-%.12s", dispatch->kind->command, digest);
    dispatch->tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    dispatch->began_us = dispatch->listed_us = g_get_monotonic_time();
    dispatch->states = slurm_list(dispatch->job_name, error);
    return dispatch->states != NULL;
}

Task *dispatch_add(const Dispatch *dispatch, const char *name, char *folder)
{
    const Task task = {dispatch->tasks->len, name,
                       word_intern(g_canonicalize_filename(word_intern(folder), NULL)),
                       .problem = "it has not been submitted"};
    return &g_array_index(g_array_append_val(dispatch->tasks, task), Task, task.index);
}

// Notes why the task has no results, and the job that may yet bring them, or NULL.
static void put_missing(const Dispatch *dispatch, Task *task, const char *job, const char *reason)
{
    task->job = job;
    task->problem = g_intern_string(reason);
    task->was_stopped = FALSE;
    if (dispatch->kind->note)
        dispatch->kind->note(dispatch, task);
}

static void show(const Dispatch *dispatch, const char *activity, const char *state)
{
    const Progress *progress = dispatch->slurm->progress;
    progress->update(progress->data, &(ProgressEvent){NULL, activity, state, NAN, FALSE});
}

// Waits, ever longer so as to spare the controller, and then asks it again.
static gboolean pause_and_list(Dispatch *dispatch, GError **error)
{
    const gint64 elapsed_ms = (g_get_monotonic_time() - dispatch->began_us) / 1000;
    const int pause_ms = (int)CLAMP(elapsed_ms / 20, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
    if (!interrupt_poll(NULL, 0, pause_ms, error))
        return FALSE;
    const gboolean patient =
        g_get_monotonic_time() - dispatch->listed_us < (gint64)OUTAGE_SECONDS * G_USEC_PER_SEC;
    GHashTable *states = slurm_list(dispatch->job_name, patient ? NULL : error);
    if (!states) {
        show(dispatch, "waiting", "Slurm does not answer");
        return patient;
    }
    g_hash_table_unref(dispatch->states);
    dispatch->states = states;
    dispatch->listed_us = g_get_monotonic_time();
    return TRUE;
}

static gboolean is_alive(gpointer job G_GNUC_UNUSED, gpointer state, gpointer only_state)
{
    return only_state ? g_str_equal(state, only_state) : !slurm_has_ended(state);
}

// Waits for the jobs in that state to leave it or, with NULL, for all to end. Two jobs must never
// write to one task's folder.
static gboolean outwait(Dispatch *dispatch, const char *state, GError **error)
{
    while (g_hash_table_find(dispatch->states, is_alive, (gpointer)state)) {
        show(dispatch, "waiting", "earlier jobs are ending");
        if (!pause_and_list(dispatch, error))
            return FALSE;
    }
    return TRUE;
}

// NULL until it has ended, and if it was killed.
static char **read_ending(const Task *task)
{
    g_autofree char *text = host_read(task->folder, "ending");
    return pattern_first("^(\\d+) ?(.*)", text);
}

// Whether its results are whole, though cells may have failed or regressed.
static gboolean is_whole(char *const *ending)
{
    return ending && globs_match("[013]", ending[ENDING_STATUS]);
}

static gboolean take(const Dispatch *dispatch, Task *task, char *const *ending, GError **error)
{
    task->job = task->problem = NULL;
    return dispatch->kind->take(dispatch, task, (int)strtol(ending[ENDING_STATUS], NULL, 10),
                                ending[ENDING_NODE], error);
}

gboolean dispatch_adopt_earlier(Dispatch *dispatch, GError **error)
{
    if (!outwait(dispatch, "COMPLETING", error))
        return FALSE;
    array_for_each (Task, task, dispatch->tasks) {
        if (!task->problem)
            continue;
        g_auto(GStrv) ending = read_ending(task);
        const char *job = word_intern(host_read(task->folder, "job"));
        if (job && !slurm_has_ended(g_hash_table_lookup(dispatch->states, job)))
            task->job = job;
        if (is_whole(ending) && !take(dispatch, task, ending, error))
            return FALSE;
    }
    return TRUE;
}

gboolean dispatch_cancel_earlier(Dispatch *dispatch, GError **error)
{
    return !g_hash_table_find(dispatch->states, is_alive, NULL) ||
           (slurm_cancel(dispatch->job_name, error) && outwait(dispatch, NULL, error));
}

// Forgets how an earlier attempt went.
static gboolean reset(const Dispatch *dispatch, const Task *task, GError **error)
{
    parts_for_each (name, "job ending task.log", " ") {
        g_autofree char *path = g_build_filename(task->folder, name, NULL);
        if (unlink(path) != 0 && errno != ENOENT)
            return fail_errno(error, "cannot remove %s", path);
    }
    return folder_make(task->folder, error) &&
           (!dispatch->kind->prepare || dispatch->kind->prepare(dispatch, task, error));
}

// Writes job.sh, and submits it for these tasks; see slurm_submit.
static guint submit_script(const Dispatch *dispatch, Task *const *tasks, guint array_size,
                           GError **error)
{
    const SlurmRun *slurm = dispatch->slurm;
    g_autofree char *folder = g_path_get_dirname(tasks[0]->folder);
    g_autofree char *tool = g_file_read_link("/proc/self/exe", error);
    g_autoptr(Outbox) outbox = tool ? outbox_open(folder, error) : NULL;
    if (!outbox || !outbox_put(outbox, "job.sh", embedded("runners/slurm/job.sh"), -1, error) ||
        !outbox_make_room(outbox, "job.sh", error) || !outbox_deliver(outbox, "", error))
        return 0;
    g_autofree char *script = g_build_filename(folder, "job.sh", NULL);
    g_autofree char *cwd = g_get_current_dir();
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MAX(array_size, 1); i++)
        g_string_append_printf(names, "%s ", strrchr(tasks[i]->folder, '/') + 1);
    g_autofree char *node =
        tasks[0]->node ? g_strconcat("--nodelist=", tasks[0]->node, NULL) : NULL;
    g_auto(GStrv) arguments = words_concat((const char *[]){node, NULL}, slurm->sbatch_options);
    words_add(&arguments, script, folder, cwd, tool, dispatch->kind->command, dispatch->key,
              names->str, NULL);
    words_extend(&arguments, slurm->arguments);
    return slurm_submit(dispatch->job_name, WORDS(arguments), array_size, error);
}

static gboolean submit_array(const Dispatch *dispatch, Task *const *tasks, guint array_size,
                             GError **error)
{
    const guint count = MAX(array_size, 1), id = submit_script(dispatch, tasks, array_size, error);
    for (guint i = 0; id && i < count; i++) {
        const char *job = word_intern(g_strdup_printf(array_size ? "%u_%u" : "%u", id, i));
        g_autofree char *reason = g_strdup_printf("job %s has not reported yet", job);
        g_autofree char *path = g_build_filename(tasks[i]->folder, "job", NULL);
        put_missing(dispatch, tasks[i], job, reason);
        if (!g_file_set_contents(path, job, -1, error))
            return FALSE;
    }
    if (!id || !store_commit(dispatch->slurm->store, error))
        return FALSE;
    progress_note(dispatch->slurm->progress, "submitted %u %s%s as job %u", count,
                  dispatch->kind->noun, count == 1 ? "" : "s", id);
    return TRUE;
}

static gboolean submit_missing(const Dispatch *dispatch, GError **error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    array_for_each (Task, task, dispatch->tasks) {
        if (!task->problem || task->job)
            continue;
        if (!reset(dispatch, task, error))
            return FALSE;
        g_ptr_array_add(missing, task);
    }
    const guint limit = missing->len ? slurm_array_limit() : 0;
    g_autoptr(GError) refusal = NULL;
    guint done = 0;
    while (done < missing->len && !interrupt_signal()) {
        Task *const *tasks = (Task **)missing->pdata + done;
        guint size = 0;
        while (size < MIN(limit, missing->len - done) && tasks[size]->node == tasks[0]->node)
            size++;
        if (!submit_array(dispatch, tasks, size, &refusal))
            break;
        done += MAX(size, 1);
    }
    if (!refusal)
        return interrupt_poll(NULL, 0, 0, error);
    // Where a limit on a user's jobs refuses only the later arrays, the earlier ones go on.
    if (!g_error_matches(refusal, OPTMATRIX_ERROR, ERROR_INPUT) ||
        (done == 0 && missing->len == dispatch->tasks->len)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return FALSE;
    }
    for (; done < missing->len; done++)
        put_missing(dispatch, missing->pdata[done], NULL, refusal->message);
    return store_commit(dispatch->slurm->store, error);
}

// Why it left no results, as a clause. `state` is Slurm's, or NULL when it is not listed.
static char *explain_loss(const Task *task, char *const *ending, const char *state)
{
    g_autofree char *log = g_build_filename(task->folder, "task.log", NULL);
    g_autofree char *tail = file_read_tail(log);
    g_autofree char *complaint =
        pattern_capture("^(?:optmatrix: )?(.*)\\z", tail ? tail : "its log is empty");
    if (ending)
        return g_strdup_printf("job %s failed on %s: %s", task->job, ending[ENDING_NODE],
                               complaint);
    if (!state)
        return g_strdup_printf("job %s left the queue without results", task->job);
    if (strcmp(state, "CANCELLED") == 0)
        return g_strdup_printf("job %s was cancelled", task->job);
    if (!globs_match("FAILED COMPLETED", state))
        return g_strdup_printf("job %s ended as %s", task->job, state);
    if (g_file_test(log, G_FILE_TEST_EXISTS))
        return g_strdup_printf("job %s failed: %s", task->job, complaint);
    return g_strdup_printf("job %s left no log, so its node may not see the results folder",
                           task->job);
}

// Results are judged by the task's files; Slurm only tells when to stop hoping for them.
static gboolean look_at(Dispatch *dispatch, Task *task, GError **error)
{
    g_auto(GStrv) ending = read_ending(task);
    if (is_whole(ending))
        return take(dispatch, task, ending, error);
    const char *state = g_hash_table_lookup(dispatch->states, task->job);
    if (!slurm_has_ended(state))
        return TRUE;
    const gint64 now_us = g_get_monotonic_time();
    if (!task->ended_since_us) {
        task->ended_since_us = now_us;
        g_debug("job %s is %s without results", task->job, state ? state : "no longer listed");
    }
    // A job that Slurm has already forgotten may have ended well too.
    const gboolean files_may_lag = !ending && (!state || strcmp(state, "COMPLETED") == 0);
    if (files_may_lag &&
        now_us - task->ended_since_us < (gint64)FILE_DELAY_SECONDS * G_USEC_PER_SEC)
        return TRUE;
    dispatch->bad_inputs += ending && g_str_equal(ending[ENDING_STATUS], "2");
    g_autofree char *reason = explain_loss(task, ending, state);
    progress_note(dispatch->slurm->progress, "%s: %s", task->name, reason);
    put_missing(dispatch, task, NULL, reason);
    return store_commit(dispatch->slurm->store, error);
}

// Returns how many tasks are still awaited.
static guint show_progress(const Dispatch *dispatch)
{
    guint awaited = 0, running = 0, done = 0;
    array_for_each (const Task, task, dispatch->tasks) {
        const char *state = task->job ? g_hash_table_lookup(dispatch->states, task->job) : NULL;
        awaited += task->job != NULL;
        running += state && strcmp(state, "PENDING") != 0;
        done += !task->problem;
    }
    g_autofree char *state =
        g_strdup_printf("%u of %u %ss done, %u running, %u queued", done, dispatch->tasks->len,
                        dispatch->kind->noun, running, awaited - running);
    if (awaited)
        show(dispatch, "Slurm", state);
    return awaited;
}

static gboolean follow(Dispatch *dispatch, GError **error)
{
    // A list from before the submission lacks the new jobs, which would pass for lost.
    const gint64 submitted_us = g_get_monotonic_time();
    while (show_progress(dispatch)) {
        if (!pause_and_list(dispatch, error))
            return FALSE;
        array_for_each (Task, task, dispatch->tasks)
            if (task->job && dispatch->listed_us > submitted_us && !look_at(dispatch, task, error))
                return FALSE;
    }
    return dispatch->bad_inputs < dispatch->tasks->len ||
           fail_input(error, "%s", g_array_index(dispatch->tasks, Task, 0).problem);
}

static void abandon(const Dispatch *dispatch)
{
    const SlurmRun *slurm = dispatch->slurm;
    g_autoptr(GError) problem = NULL;
    if (!slurm_cancel(dispatch->job_name, &problem)) {
        progress_note(slurm->progress, "the jobs may still be running: %s", problem->message);
        return;
    }
    guint cancelled = 0;
    array_for_each (Task, task, dispatch->tasks) {
        if (!task->job)
            continue;
        put_missing(dispatch, task, NULL, "the run was stopped before its job had reported");
        task->was_stopped = TRUE;
        cancelled++;
    }
    if (cancelled && store_commit(slurm->store, NULL))
        progress_note(slurm->progress, "cancelled the jobs");
}

gboolean dispatch_run(Dispatch *dispatch, GError **error)
{
    const gboolean ok = submit_missing(dispatch, error) && follow(dispatch, error);
    if (!ok)
        abandon(dispatch);
    return ok;
}
