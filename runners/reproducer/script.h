// reproduce.sh: rebuilds and measures two sides from the attached files, with nothing but their
// compilers and a POSIX shell.
#pragma once

#include "matrix/experiment/metric.h"
#include "runners/builds/build.h"

typedef struct {
    const char *name; // of its folder of attachments, and a shell identifier
    const Build *build;
    char **sources; // in that folder
} ScriptSide;

// Writes the script into `folder`, with the files of the user's that it needs.
gboolean script_write(const char *folder, const ScriptSide *base, const ScriptSide *cell,
                      const Metric *metric, guint cpu_count, GError **error);
