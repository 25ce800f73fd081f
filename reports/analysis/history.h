// Each comparison's ratio in every experiment run of a folder, and where it changed. A point's
// column is the number of its run.
#pragma once

#include "reports/analysis/tracks.h"

typedef struct {
    guint run;
    const char *started, *cpu;
    gboolean finished;
    guint regressions, failures;
} PastRun;

typedef struct {
    GArray *runs; // PastRun
    Tracks tracks;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

// Runs are added in order.
void history_add(History *history, guint run, const Results *results);
