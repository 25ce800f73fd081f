// In a run that Slurm spread out, the machine belongs to each workload and not to the run.
#pragma once

#include "matrix/results/results.h"

// `results` as if the machine that measured `workload` had made the whole run. That is `results`
// itself, or else `view`, which then borrows all that it has from `results`.
const Results *results_on_node(const Results *results, guint workload, Results *view);
// Sets what `record` says of its machine to what `run` says.
void workload_record_set_node(WorkloadRecord *record, const char *node, const RunRecord *run);
