// What `run`, `compare` and `plan` share: their options, and carrying out an experiment.
#pragma once

#include "cli/commands.h"
#include "cli/options.h"
#include "matrix/experiment/experiment.h"
#include "matrix/stats/gate.h"

enum { MEASURE_OPTION_COUNT = 9 };

typedef struct {
    char **arguments; // the command's, for the record
    const char *out;  // once they are applied, the results folder
    const char *time_limit;
    const char *slurm; // sbatch's options, to measure each workload in a job; else NULL
    const char *measure[MEASURE_OPTION_COUNT]; // as typed, in the order of measure_keys
    guint jobs;                                // 0 for one on each CPU
    gboolean why, more;
    Gate gate;
} RunOptions;

// As options_parse, with the shared options added to the command's own.
char **run_options_parse(RunOptions *options, const Usage *usage, char **arguments);
// Options win over the file.
gboolean run_options_apply(RunOptions *options, Experiment *experiment, GError **error);
// Reads an experiment file, with only the cells that match, and applies the options.
Experiment *run_options_read_file(RunOptions *options, const char *path, char **only,
                                  GError **error);

// Measures, writes the reports, prints the summary and chooses the exit code.
ExitCode conduct_experiment(const Experiment *experiment, const RunOptions *options,
                            GError **error);
