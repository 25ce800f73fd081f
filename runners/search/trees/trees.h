// The source trees of compilers that the tool knows how to build.
//
// To add one, write a script like gcc.sh and add a row to trees.c. The script's `prerequisites`
// prints the Debian packages that are missing. Its `build` runs in a folder that is kept from one
// commit to the next, finds the checkout in ../source, and installs in $WORK/installed a compiler
// that still works when that folder is moved. `needs WORD` tells it what the cell needs, $JOBS is
// the number of CPUs, and $DEFAULTS are the options that the cell's own compiler was configured
// with, as far as they change the code.
#pragma once

#include "matrix/experiment/recipe.h"

typedef struct {
    const char *name;
    const char *landmark;                // a file that only this tree has
    const char *script;                  // its path
    const char *compiler, *cxx_compiler; // within the installation
    const char *library_flags;           // make a program load the installation's own libraries
    const char *defaults_pattern; // finds $DEFAULTS in what a compiler says to -v; may be NULL
} CompilerTree;

// NULL when the commit is of no known tree.
const CompilerTree *tree_recognise(const char *repository, const char *commit);
// Shell text that takes `check`, or `build FOLDER`, and builds a compiler fit for `recipe`.
char *tree_script(const CompilerTree *tree, const Recipe *recipe, const Workload *workload);
// The command of that compiler, with {dir} for FOLDER.
char *tree_compiler(const CompilerTree *tree, const Recipe *recipe, const Workload *workload);
