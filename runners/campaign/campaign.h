// The whole job: build everything, then measure.
#pragma once

#include "matrix/store/store.h"
#include "runners/campaign/plan.h"
#include "runners/measure/runner.h"
#include "runners/progress.h"

typedef struct {
    const Plan *plan;
    Store *store;
    const Progress *progress;
    guint jobs;              // 0 for as many as there are CPUs
    const char *invocation;  // the command line, for the report
    gboolean more;           // add rounds to the latest run
    gboolean only_races;     // every verdict counts, and nothing is profiled or asked why
    const char *work_folder; // for runs and their logs; NULL for the plan's
    // For a step of a search, whose builds are made: what to do with the cells once checked.
    gboolean (*step)(Runner *runner, void *data, GError **error);
    void *data;
} Campaign;

// After a failure the store still holds what was measured; its results are NULL if nothing was.
gboolean campaign_run(const Campaign *campaign, GError **error);

// Makes the results folder and locks it against a second run, until the descriptor is closed.
// Returns -1 on failure.
int campaign_claim_folder(const char *folder, GError **error);
