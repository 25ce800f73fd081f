// The folder, files and command of one run, made ready for the launcher.
#pragma once

#include "matrix/experiment/run.h"
#include "runners/measure/runner.h"

typedef struct {
    char *folder, *stdout_path, *stderr_path;
    char *port; // NULL unless a server is to run
    RunContext context;
    char **argv, **settings;
    GPtrArray *copied; // the paths in `folder` of the user's files
    gboolean times_compiler;
    Needs needs; // by which its run is limited
} Slot;

// Runs `setup` and `prepare` too. Sets the entry's status and detail if it cannot run.
gboolean slot_prepare(const Runner *runner, Slot *slot, Entry *entry, RunMode mode, GError **error);
// After a run. A file of the user's that one cell writes is a result, and the copy of an old one
// must not pass for it: returns the problem if this run left such a file as it was.
char *slot_find_unwritten(Runner *runner, const Slot *slot, TrialKind kind);
DEFINE_CLEAR(Slot, slot_clear, folder, stdout_path, stderr_path, port, copied, argv, settings)
