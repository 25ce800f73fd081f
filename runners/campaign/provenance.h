// What was really built, for the opening of a report. Reports get published, so this has no folder,
// and no value that may have come from the environment.
#pragma once

#include "runners/builds/build.h"

// Sets `project`, `commit` and `is_edited`, with interned text.
void provenance_of_sources(const Workload *workload, WorkloadRecord *record);
// Sets `compile_flags`, `compiles` and `compiles_alike` from the calls of a finished build. The
// caller frees those flags.
void provenance_of_build(const Build *build, Outcome *outcome);
