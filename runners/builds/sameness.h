// When two builds are the same program.
#pragma once

#include "runners/builds/build.h"

// As build_digest, for its binaries alone.
char *build_code_digest(const Build *build);
