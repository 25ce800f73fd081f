// pgo.mk and pgo.cmake: a cell's flags and its training as a few lines of the project's own build.
// They need no wrapper, no stored profile and no path of this machine, and so may give other code
// than was measured; upstream_check finds out what that costs.
#pragma once

#include "matrix/results/results.h"
#include "matrix/stats/judge.h"
#include "runners/builds/build.h"
#include "runners/progress.h"

#define UPSTREAM_FOLDER "upstream"
// In the project, for what training reads from outside it.
#define UPSTREAM_INPUTS "pgo-input"

typedef enum { SYSTEM_MAKE, SYSTEM_CMAKE, SYSTEM_COUNT } BuildSystem;

extern const char *const upstream_names[SYSTEM_COUNT];

typedef struct {
    const Build *build; // borrowed
    char *texts[SYSTEM_COUNT];
    char **notes;  // a sentence on each thing that they cannot express
    char **inputs; // absolute paths of what belongs in UPSTREAM_INPUTS

    const char *unchecked; // why neither can be tried on the project; or NULL, and then:
    BuildSystem system;
    char *script; // builds in a copy of the project with that system's file, whose path is in $1
} Upstream;

// For a finished build.
Upstream *upstream_new(const Build *build);
DEFINE_FREE(Upstream, upstream_free, texts[SYSTEM_MAKE], texts[SYSTEM_CMAKE], notes, inputs, script)

typedef struct {
    const char *problem; // interned: why no working program came of it; or NULL
    gboolean is_identical;
    Judgement change; // otherwise, against the measured build
} UpstreamCheck;

// Builds with the file in `export_folder`, and races the result against the measured build. A
// difference under `threshold_percent` does not count.
gboolean upstream_check(const Upstream *upstream, const char *export_folder, const Results *results,
                        double threshold_percent, const Progress *progress, UpstreamCheck *check,
                        GError **error);
