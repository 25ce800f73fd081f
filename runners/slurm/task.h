// A task is one workload as a Slurm job. It reads the experiment file again on its node, perhaps
// hours later. Its key names its workload, and proves that the file still says what it said when
// the task was submitted.
#pragma once

#include "matrix/experiment/experiment.h"

char *task_folder(const char *results_folder, guint workload);
// A task's key is this digest, a colon and the workload's index.
char *slurm_experiment_digest(const Experiment *experiment);
// Leaves the key's workload alone in the experiment, and gives the index that it had.
gboolean slurm_select_workload(const char *task_key, Experiment *experiment, guint *index,
                               GError **error);
// Also digests sources, inputs and compilers. Nothing else of the submitting host counts, since
// it measures nothing.
char *slurm_fingerprint(const Experiment *experiment);
