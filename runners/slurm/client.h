// Slurm's commands: sbatch, squeue, scancel and scontrol. Jobs are found by their owner and name
// and never by a remembered id alone, which Slurm may since have given to another job.
#pragma once

#include <glib.h>

// Splits the user's options for sbatch. It is an input error when one would fight with the tool's
// own, or when Slurm is not installed.
char **slurm_read_options(const char *text, GError **error);
// The most tasks in one array; 0 on a cluster without arrays.
guint slurm_array_limit(void);

typedef struct {
    const char *name;
    const char *const *options; // the user's
    const char *const *command; // the script and its arguments
    guint array_size;           // 0 for a plain job
} Submission;

// Returns the job's id. A refusal is an input error, in Slurm's own words.
char *slurm_submit(const Submission *submission, GError **error);
// The state of each job that Slurm still remembers: "12_3" to "RUNNING".
GHashTable *slurm_list(const char *name, GError **error);
// `state` is NULL for a job that is not listed.
gboolean slurm_has_ended(const char *state);
gboolean slurm_cancel(const char *name, GError **error);
