// A build system can go round the wrappers, or use code that the user's own build left, and then
// all cells are one program. So a project's build counts only once the cell's compiler, flags and
// profile are shown to have reached all the code whose source is in the project.
#pragma once

#include "runners/builds/build.h"

// Each returns a problem in words, or NULL.
char *arrival_check_compilers(const Build *build);
char *arrival_check_profile(const Build *build);
char *arrival_check_lto(const Build *build);
// For what the program loads or starts as it runs `workload`. It is run, once, only if the project
// holds unreached code that it could find.
gboolean arrival_check_loaded(const Build *build, const Workload *workload, double timeout_seconds,
                              char **problem, GError **error);
