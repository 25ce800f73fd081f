// The files that a cell's runs may read. A stored ratio is about them as they were.
#pragma once

#include "runners/builds/build.h"

// For an Outcome: a digest that tells the key (see private_digest), then each path and its
// digest.
char **run_inputs_digests(const Build *build, const Workload *workload);
// Fails as bad input if a run would now read one that has changed. `stored` may be NULL, for
// unknown.
gboolean run_inputs_check(const Build *build, char *const *stored, double timeout_seconds,
                          GError **error);
