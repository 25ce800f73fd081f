// Made-up results of several workloads and machines, put together as a Slurm run does it.
#pragma once

#include "tests/support/synthetic.h"

// One workload, measured solo on a machine with this CPU.
Results *cluster_measure(const char *workload, const char *cpu, const char *axes, Truth truth);
// Writes a results folder with a workload for each of `parts` up to NULL, on nodes n0, n1 and so
// on. It frees them.
void cluster_save(const char *folder, Results *const *parts);
