// Tasks on a Slurm cluster, each a command of the tool on an exclusive node: submitting them,
// following them, and taking up those of a command that was killed.
//
// Each has a results folder of its own, since SQLite's WAL does not work across hosts. There `job`
// holds its id, `task.log` what it printed, and `ending` how it ended, which is written last. Every
// attempt begins with `start.db` as its results, or with none.
#pragma once

#include "matrix/experiment/experiment.h"
#include "matrix/owner.h"
#include "matrix/store/store.h"
#include "runners/progress.h"

typedef struct {
    const char *folder; // of the results; the nodes must see it
    Store *store;
    const Progress *progress;
    const char *const *sbatch_options;
    const char *const *arguments; // of the command, which each task repeats
    // Only for `run`:
    const Experiment *experiment;
    const char *invocation; // for the report
} SlurmRun;

// Interned strings.
typedef struct {
    guint index;
    const char *name;      // for the user
    const char *folder;    // directly within slurm/
    const char *node;      // the only one that may take it, or NULL
    const char *problem;   // why its results are missing; NULL once they are in
    const char *job;       // "12_3"; NULL unless it is being waited for
    gboolean was_stopped;  // by a signal or a time limit of the tool's
    gint64 ended_since_us; // when Slurm first said so; 0 until then
} Task;

typedef struct Dispatch Dispatch;

// What the tasks of one command do.
typedef struct {
    const char *command, *noun;
    // Takes in what a task left that ended with the exit code 0, 1 or 3. It may set `problem`.
    gboolean (*take)(const Dispatch *dispatch, Task *task, int status, const char *node,
                     GError **error);
    // These may be NULL. The first fills a task's folder, and the second stores its `problem`.
    gboolean (*prepare)(const Dispatch *dispatch, const Task *task, GError **error);
    void (*note)(const Dispatch *dispatch, const Task *task);
} TaskKind;

struct Dispatch {
    const SlurmRun *slurm;
    const TaskKind *kind;
    const char *key; // a task gets --slurm-task=KEY:NAME, with the name of its folder
    void *data;

    char *job_name;
    GArray *tasks;      // Task
    GHashTable *states; // from slurm_list
    guint bad_inputs;   // tasks that refused their work, with exit code 2
    gint64 began_us, listed_us;
};

// Sets the second group of members. It has no tasks yet.
gboolean dispatch_open(Dispatch *dispatch, GError **error);
DEFINE_CLEAR(Dispatch, dispatch_clear, job_name, tasks, states)
// Takes `folder`. The task is borrowed until the next is added.
Task *dispatch_add(const Dispatch *dispatch, const char *name, char *folder);

// Either cancels the jobs of an earlier command, or takes them up with what they have left.
gboolean dispatch_cancel_earlier(Dispatch *dispatch, GError **error);
gboolean dispatch_adopt_earlier(Dispatch *dispatch, GError **error);
// Submits the tasks that have a problem and no job, and waits for all. One that does not come back
// is no error, unless all refuse their work. After an error the jobs are cancelled.
gboolean dispatch_run(Dispatch *dispatch, GError **error);
