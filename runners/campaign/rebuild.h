// The builds of stored cells, had again from the cache or from the sources.
#pragma once

#include "matrix/results/results.h"
#include "runners/campaign/plan.h"
#include "runners/progress.h"

typedef struct {
    Experiment *experiment;
    Plan *plan; // its two cells are the base and the cell
} Rebuild;

// Fails as bad input unless both are still the programs that were measured, with the same inputs.
Rebuild *rebuild_pair(const Results *results, guint workload, Pair pair, const char *folder,
                      const Progress *progress, GError **error);
DEFINE_FREE(Rebuild, rebuild_free, (plan, plan_free), (experiment, experiment_free))
