// One build on its way through its phases: its steps are started, and their ends logged and judged.
// When to start them is for builder.c to say.
#pragma once

#include "matrix/owner.h"
#include "runners/builds/build.h"
#include "runners/process/child.h"

// A build under way.
typedef struct {
    Build *build;
    const Build *base;    // the one that makes the folder of its base; may be NULL
    gint64 began_us;      // by the calendar; 0 before the first step
    guint phase;          // the current one
    guint started, ended; // of its steps
    GString *log;
    GString *messages;  // of the current phase
    GPtrArray *sharers; // the Builds of cells that differ only in `env`, and so have its folder
} ActiveBuild;

// A step under way. A Child comes first, so that an array of these can be waited for.
typedef struct {
    Child child;
    ActiveBuild *active;
    BuildStep *step;
    char *log_path;
} Task;

// Borrows both.
ActiveBuild *active_new(Build *build, const Build *base);
DEFINE_FREE(ActiveBuild, active_free, log, messages, sharers)
// Fails it if its base has failed. Once it is finished, so are its sharers.
gboolean active_follow_others(ActiveBuild *active, GError **error);
gboolean active_can_start(ActiveBuild *active);
// Adds a Task. `timeout_seconds` is for training.
gboolean active_start_step(ActiveBuild *active, double timeout_seconds, GPtrArray *tasks,
                           GError **error);
// For one whose child has ended.
gboolean task_end(const Task *task, GError **error);
// Kills a child that still runs.
void task_free(gpointer data);

// Sets the build's status, with the cause. `messages` are what the phase has printed. It is an
// error instead when the machine may be to blame.
gboolean blame_step(Build *build, const BuildPhase *phase, const BuildStep *step,
                    const Child *child, const char *messages, GError **error);
