// BOLT, which lays out a linked program again by the counts of a training run. It goes on top of
// any other plan, and knows nothing of the compiler.
#pragma once

#include "runners/builds/build.h"

#define BOLT_PACKAGES "bolt-19 libbolt-19-dev"
// It does both rewrites.
#define BOLT_SCRIPT "runners/builds/pgo/bolt.sh"

// The real path of the newest llvm-bolt that can instrument, or NULL.
char *bolt_program(void);
// Why it cannot work for this recipe, or NULL.
char *bolt_lacks(const Recipe *recipe);
// Adds its phases to those that make the program.
void bolt_plan(Build *build);
// The symbols that BOLT could not rewrite, with spaces between them; or NULL.
char *bolt_skipped(const Build *build);
