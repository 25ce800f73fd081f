// What `run` and `compare` do once they have an experiment: measure it, write the reports, print
// the summary and choose the exit code.
#pragma once

#include "cli/commands.h"
#include "cli/options.h"

// `arguments` are the command's, for the record.
ExitCode conduct_experiment(const Experiment *experiment, const RunOptions *options,
                            char **arguments, GError **error);
// The same, with each workload measured by a Slurm job that repeats `arguments`.
ExitCode conduct_on_slurm(const Experiment *experiment, const RunOptions *options,
                          const char *sbatch_options, char **arguments, GError **error);
