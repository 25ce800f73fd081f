// `run` and `why`, spread over a Slurm cluster. A workload is built and measured whole on one node,
// and a loss is searched whole on one, so cells that are compared always meet on one machine.
#pragma once

#include "runners/slurm/dispatch.h"

// Submits what the store's unfinished run lacks, or else a new run, and merges what comes back.
// A workload that does not come back is no error: it has `lost` set, and the run stays unfinished.
// After an error the jobs are cancelled; after an input error nothing was measured.
gboolean slurm_run(const SlurmRun *slurm, GError **error);
char *task_folder(const char *results_folder, guint workload);
// On a node: leaves the key's workload alone in the experiment, and gives the index that it had.
gboolean slurm_select_workload(const char *task_key, Experiment *experiment, guint *index,
                               GError **error);

typedef struct {
    guint workload;
    Pair pair;
    GError **problem; // is set if its task gave no answer, or ran out of time
} SlurmLoss;

// The same for the searches of each SlurmLoss that no earlier task has finished. The tasks end
// within `seconds` from now.
gboolean slurm_search(const SlurmRun *slurm, GArray *losses, double seconds, GError **error);
// On a node: the task's own results folder, its loss, and the time left. NULL for a bad key.
char *slurm_read_search_task(const char *task_key, const char *results_folder, SlurmLoss *loss,
                             double *seconds);
