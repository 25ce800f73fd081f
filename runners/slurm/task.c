#include "runners/slurm/task.h"

#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/machine/host.h"
#include "runners/process/folder.h"
#include "runners/process/outbox.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

char *task_folder(const char *results_folder, guint workload)
{
    return g_strdup_printf("%s/slurm/%u", results_folder, workload);
}

char **tasks_command(Task *const *tasks, guint count, const char *digest,
                     const char *const *arguments, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(tasks[0]->folder);
    g_autofree char *path = g_build_filename(folder, "job.sh", NULL);
    g_autofree char *cwd = g_get_current_dir();
    g_autofree char *tool = g_file_read_link("/proc/self/exe", error);
    g_autoptr(Outbox) outbox = tool ? outbox_open(folder, error) : NULL;
    if (!outbox || !outbox_put(outbox, "job.sh", embedded("runners/slurm/job.sh"), -1, error) ||
        !outbox_make_room(outbox, "job.sh", error) || !outbox_deliver(outbox, "", error))
        return NULL;
    g_autoptr(GString) workloads = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(workloads, "%u ", tasks[i]->workload);
    return words_concat((const char *[]){path, folder, cwd, tool, digest, workloads->str, NULL},
                        arguments);
}

gboolean task_reset(const Task *task, GError **error)
{
    static const char *const names[] = {"job", "ending", "task.log"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(task->folder, names[i], NULL);
        if (unlink(path) != 0 && errno != ENOENT)
            return fail_errno(error, "cannot remove %s", path);
    }
    return folder_make(task->folder, error);
}

gboolean task_save_job(const Task *task, GError **error)
{
    g_autofree char *path = g_build_filename(task->folder, "job", NULL);
    return g_file_set_contents(path, task->job, -1, error);
}

const char *task_earlier_job(const Task *task)
{
    return word_intern(host_read(task->folder, "job"));
}

TaskEnding task_ending(const Task *task)
{
    TaskEnding ending = {.status = TASK_NOT_ENDED};
    g_autofree char *text = host_read(task->folder, "ending");
    g_auto(GStrv) parts = pattern_first("^(\\d+) ?(.*)", text);
    if (parts)
        ending = (TaskEnding){(int)strtol(parts[1], NULL, 10), g_intern_string(parts[2]), FALSE};
    ending.is_whole = ending.status == 0 || ending.status == 1 || ending.status == 3;
    return ending;
}

static char *find_complaint(const char *log)
{
    g_autofree char *tail = file_read_tail(log);
    return tail ? pattern_capture("^(?:optmatrix: )?(.*)\\z", tail) : g_strdup("its log is empty");
}

char *task_explain_loss(const Task *task, const char *state)
{
    g_autofree char *log = g_build_filename(task->folder, "task.log", NULL);
    g_autofree char *complaint = find_complaint(log);
    const TaskEnding ending = task_ending(task);
    if (ending.status != TASK_NOT_ENDED)
        return g_strdup_printf("job %s failed on %s: %s", task->job, ending.node, complaint);
    if (!state)
        return g_strdup_printf("job %s left the queue without results", task->job);
    if (strcmp(state, "CANCELLED") == 0)
        return g_strdup_printf("job %s was cancelled", task->job);
    if (strcmp(state, "FAILED") != 0 && strcmp(state, "COMPLETED") != 0)
        return g_strdup_printf("job %s ended as %s", task->job, state);
    if (g_file_test(log, G_FILE_TEST_EXISTS))
        return g_strdup_printf("job %s failed: %s", task->job, complaint);
    return g_strdup_printf("job %s left no log, so its node may not see the results folder",
                           task->job);
}
