// The phases of a workload that has a build system of its own. Each builds in a fresh copy of the
// project, at the same path, with wrapper.sh in place of the compilers.
#pragma once

#include "runners/builds/program.h"

void project_add_phase(Build *build, const ProgramPlan *plan);
// Before such a phase.
gboolean project_copy(const Build *build, GError **error);
// After it. Sets the build's status unless the cell's compiler and flags are shown to have arrived.
void project_prove(Build *build, const BuildPhase *phase);
// For a finished build whose recipe leaves LTO to the project: sets the recipe's `lto`.
void project_note_lto(Build *build);

// Writes the scripts that stand in for the compilers into `folder`.
gboolean project_write_wrappers(const char *folder, GError **error);
// Something of the user's in `folder` that a build there would replace, or NULL.
char *project_find_foreign(const char *folder);
// The variable that tells them the compiler of a language, and its value, which the caller frees.
const char *project_compiler_variable(Language language);
char *project_compiler(const Toolchain *toolchain, Language language);

// Whether the cell's compiler, profile and LTO reached all of its code: a problem in words, or
// NULL.
char *arrival_check_compilers(const Build *build);
char *arrival_check_profile(const Build *build);
char *arrival_check_lto(const Build *build);
// For what the program loads or starts as it runs `workload`. It is run, once, only if the project
// holds unreached code that it could find.
gboolean arrival_check_loaded(const Build *build, const Workload *workload, double timeout_seconds,
                              char **problem, GError **error);
