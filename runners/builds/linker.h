// The levels of the linker axis: whether each can work here, and whether it really linked.
#pragma once

#include "runners/builds/build.h"

typedef struct {
    const char *name, *package;
    const char *banner;         // in what it says of its version
    const char *section, *mark; // how it marks its output; GNU ld does not
} Linker;

// It ends with a NULL name.
extern const Linker linkers[];

// The one of them that the axis chose for the recipe, or NULL.
const char *linker_chosen(const Recipe *recipe);
// Why the compiler cannot run it; NULL when it can, or none was chosen.
char *linker_lacks(const Toolchain *toolchain, const Recipe *recipe);
// The path of the chosen one, or NULL.
char *linker_program(const Toolchain *toolchain, const Recipe *recipe);
// Adds the proof, after the phases that make the program.
void linker_add_proof(Build *build);
