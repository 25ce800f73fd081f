// The runs of a workload with `metrics`: their figures are read as each ends, and every metric has
// an entry of its own in the results. For any other workload these act on its one entry.
#pragma once

#include "matrix/experiment/run.h"
#include "runners/measure/runner.h"

#define BENCHMARK_PROFILE_SECONDS 0.5

// Like run_argv of the workload's command, with the arguments that Google Benchmark needs for this
// run.
char **printed_argv(const Runner *runner, const Entry *entry, const RunContext *context,
                    char ***settings);
// Sets the entry's detail if its output lacks a steady line. A run of the model's own build shows
// which lines those are.
void printed_compare_lines(Runner *runner, Entry *entry, GBytes *output);
// Takes the figures of a run that went well. Sets the entry's detail if a pattern gives none, or
// one that is written unlike the model's. In the first run of all that is an error, with the
// output.
gboolean printed_read(Runner *runner, Entry *entry, GError **error);
// Once the cells are checked, makes the entries, and rules each cell out of what it gave no figure.
gboolean printed_open_entries(Runner *runner, GError **error);
// The places, as guint, of the entries whose figures may come from the wall clock.
GArray *printed_places_by_clock(const Runner *runner);
// Stores the trial of the cell's last run in each entry that the run served, with its figure.
void printed_put_trial(Runner *runner, guint cell, Trial trial);
