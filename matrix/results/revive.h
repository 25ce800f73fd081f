// From stored results back to something that can be built and measured.
#pragma once

#include "matrix/experiment/experiment.h"
#include "matrix/results/results.h"

// One workload of the run, with the run's way of measuring and one axis, `variant`, that has no
// levels yet. It fails when the workload's files are gone.
Experiment *experiment_revive(const Results *results, guint index, GError **error);
// Adds a level and its cell. `command` is a compiler with its flags, as an Outcome has them.
Level *experiment_add_variant(Experiment *experiment, const char *name, const char *command,
                              GError **error);
