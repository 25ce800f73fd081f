// All that the user asked for, whether in a file or on the command line.
#pragma once

#include "matrix/experiment/grid.h"
#include "matrix/experiment/measure.h"
#include "matrix/experiment/workload.h"

typedef struct Recipe Recipe;

typedef struct {
    char *name;           // names the default results folder
    char *title;          // may be NULL
    Level *common;        // the compiler and flags that every cell starts from
    GPtrArray *workloads; // Workload
    guint suite_size;     // how many there were, where these are a part of them; else 0
    gboolean is_part;     // so a run adds them to what its folder holds
    Grid *grid;
    Measure measure;
    GPtrArray *recipes; // Recipe for each cell, where they are given and not made from levels
} Experiment;

Experiment *experiment_new(const char *name);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

// `only` holds selectors, or is NULL. Errors start with the file and line.
Experiment *experiment_read(const char *path, const char *const *only, GError **error);
// Keeps only the workloads with these names; all of them for NULL.
gboolean experiment_choose(Experiment *experiment, const char *const *names, GError **error);

// One axis, `variant`, and one workload in the current folder, which the caller completes.
// With NULL for `sources` the variants are programs built elsewhere; a project has an empty list.
Experiment *experiment_from_variants(const char *const *variants, const char *const *sources,
                                     GError **error);
