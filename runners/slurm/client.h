// Slurm's commands: sbatch, squeue, scancel and scontrol. Jobs are found by their owner and name
// and never by a remembered id alone, which Slurm may since have given to another job.
#pragma once

#include <glib.h>

// Splits the user's options for sbatch. It is an input error when one would fight with the tool's
// own, or when Slurm is not installed.
char **slurm_read_options(const char *text, GError **error);
// The most tasks in one array; 0 on a cluster without arrays.
guint slurm_array_limit(void);

// `arguments` are the user's options, and then the script with its own. `array_size` is 0 for a
// plain job. Returns the job's id, or 0. A refusal is an input error, in Slurm's own words.
guint slurm_submit(const char *name, const char *const *arguments, guint array_size,
                   GError **error);
// The state of each job that Slurm still remembers: "12_3" to "RUNNING".
GHashTable *slurm_list(const char *name, GError **error);
// `state` is NULL for a job that is not listed.
gboolean slurm_has_ended(const char *state);
gboolean slurm_cancel(const char *name, GError **error);
