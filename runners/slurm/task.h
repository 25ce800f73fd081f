// One workload as a Slurm job. It has a results folder of its own, since SQLite's WAL does not
// work across hosts. There `job` holds its id, `task.log` what it printed, and `ending` how it
// ended, which is written last.
#pragma once

#include <glib.h>

// Interned strings.
typedef struct {
    guint workload;
    const char *folder;
    const char *job;       // "12_3"; NULL unless it is being waited for
    gint64 ended_since_us; // when Slurm first said so; 0 until then
} Task;

enum { TASK_NOT_ENDED = -1 }; // or it was killed

typedef struct {
    int status; // the tool's exit code
    const char *node;
    gboolean is_whole; // its results are, though cells may have failed or regressed
} TaskEnding;

char *task_folder(const char *results_folder, guint workload);

// Writes the batch script, and returns the words that run it for `count` tasks. `arguments` are
// those of `run`.
char **tasks_command(Task *const *tasks, guint count, const char *digest,
                     const char *const *arguments, GError **error);
// Forgets how an earlier attempt went.
gboolean task_reset(const Task *task, GError **error);
// Notes its job in its folder.
gboolean task_save_job(const Task *task, GError **error);
// The job that an earlier command submitted, interned; or NULL.
const char *task_earlier_job(const Task *task);
TaskEnding task_ending(const Task *task);
// Why it left no results, as a clause. `state` is Slurm's, or NULL when it is not listed.
char *task_explain_loss(const Task *task, const char *state);
