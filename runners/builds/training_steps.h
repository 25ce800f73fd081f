// The one way in which a build runs the user's training: with `prepare`, `env` and a server.
#pragma once

#include "runners/builds/build.h"

// Adds the steps to a PHASE_TRAIN. A server's are a single step.
void training_steps_add(const Build *build, BuildPhase *phase);
// Those of the user's commands and settings that can name a file which training reads.
char **training_texts(const Workload *workload, char *const *level_env);
// Fills {data} and the folder that the phase runs in.
gboolean training_begin(const Build *build, const BuildPhase *phase, double timeout_seconds,
                        GError **error);
