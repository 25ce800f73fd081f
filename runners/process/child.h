// A process that is not being timed: a compiler, a training run, a check of the output.
// It leads a process group of its own, which is killed with it, and it always has limits.
#pragma once

#include "runners/process/launcher/tripwire.h"
#include "runners/process/limits.h"

// The variable by which child_kill_orphans knows descendants.
#define CHILD_MARK "OPTMATRIX_PID"

typedef struct {
    const char *const *argv;
    const char *folder;
    const char *const *environment;   // NAME=VALUE, or NAME to unset, over the tool's own; or NULL
    const char *input_path;           // NULL for none
    const char *log_path;             // takes both stdout and stderr
    const char *output_path;          // takes stdout instead; may be NULL
    double timeout_seconds;           // the user's, or 0; see limits.h
    const Needs *needs;               // of the cell that it stands in for; may be NULL
    const char *read_only, *writable; // folders, as in write_guard.h; or NULL
} ChildSpec;

typedef struct {
    GPid pid; // 0 when it is not running
    int pidfd;
    int log;
    Tripwire tripwire;
    Meter meter;
    // How it ended:
    int wait_status;
    Overrun overrun;
    double cpu_seconds;
    Needs needed;
} Child;

// A program that cannot be executed ends at once with status 127, and its log says why.
gboolean child_start(Child *child, const ChildSpec *spec, GError **error);
// Waits a moment, and reaps those that have ended or passed a limit.
gboolean child_wait_any(Child *const *children, guint count, GError **error);
void child_kill(Child *child);
gboolean child_run(Child *child, const ChildSpec *spec, GError **error);

// The tool's own environment with `settings`, which are as in ChildSpec.
char **child_environment(const char *const *settings);
// Kills whatever children started and then let go of, outside their groups.
void child_kill_orphans(void);
// "exited with status 3", "was killed by signal 11 (Segmentation fault)"; NULL for success.
char *wait_status_describe(int wait_status);
// The same for a child that has ended, or else the limit that it passed.
char *child_ending(const Child *child);
// Runs it as a query, and returns its log in place of writing `log_path`. A request to stop does
// not end the wait, since the caller would take that for the child's answer; see interrupt.h.
char *child_capture(Child *child, ChildSpec spec);
// What a quick query printed on stdout and stderr, in the C locale; NULL when it fails.
char *child_query(const char *const *argv, const char *folder);
// The paths of the shared libraries that a program loads, as ldd finds them.
GPtrArray *child_libraries(const char *program);
