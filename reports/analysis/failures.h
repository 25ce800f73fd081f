// Cells that did not work, and what the working ones beside them suggest.
#pragma once

#include "reports/analysis/analysis.h"

typedef struct {
    Status status;
    const char *detail;
    GArray *cells; // guint
} Failure;

// Failure: cells that failed or were skipped alike stand together, the gravest first.
GPtrArray *failures_find(const Analysis *analysis);
// Whether a run of the program failed, and not its build.
gboolean status_is_of_run(Status status);
guint failure_count_good_runs(const Analysis *analysis, guint cell);

typedef struct {
    guint axis;
    int level;
    gboolean relaxes_aliasing;
} Cure;

// Cure: each single change of level that makes a cell run properly, aliasing first. There
// are none for a failure that comes and goes.
GArray *failure_cures(const Analysis *analysis, guint cell);
// Whether the cells that printed one wrong answer outnumber those that agree with the baseline.
gboolean failure_outvotes_baseline(const Analysis *analysis, const Failure *failure);
