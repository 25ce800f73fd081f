// A replay that makes the watched functions again with an extra flag, and as little else as can be:
// their files, and under LTO the link, of which GCC finishes only their partitions. It cannot be
// run.
#pragma once

#include "matrix/search/code.h"
#include "matrix/search/extra.h"
#include "runners/builds/replay.h"

typedef struct {
    const Replay *replay;
    const GPtrArray *units;   // Unit
    const char *product;      // the program or library to link under LTO
    const char *const *names; // NULL for all functions
    guint diagnosed;          // see watch_names
    Needs needs;              // of one step without an extra flag
    const char *parsed;       // the folder of a preview that only parsed the units; or NULL
} PreviewSpec;

// One that lists the code has no debug information.
Build *preview_plan(const PreviewSpec *spec, const Extra *extra, const char *folder,
                    gboolean lists_code);
// Of a finished one that listed it; NULL when it failed.
Code *preview_code(const PreviewSpec *spec, const Build *build);
