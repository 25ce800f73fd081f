// A race of further builds beside a stored run. It has that run's workloads and way of measuring,
// but rounds, a risk of error and a store of its own, so the run's verdicts stay as they are.
#pragma once

#include "matrix/stats/tried.h"
#include "matrix/store/store.h"
#include "runners/progress.h"

// Has every workload, or only the one called `name`, each with all of its metrics; and one axis,
// `variant`, without cells. Fails when a workload's files are gone.
Experiment *side_race_experiment(const Results *results, const char *name, GError **error);
// With the cells that matrix/stats/tried.h describes, for these Proposals.
Experiment *side_race_of_cures(const Recommendation *own, const GArray *proposals, GError **error);
// Builds in the cache of `results_folder`, and keeps the readings in `folder`, where a race that
// was cut short goes on. Returns their store.
Store *side_race_run(const Experiment *experiment, const char *results_folder, const char *folder,
                     const Progress *progress, GError **error);
