// Guesses at what the current folder builds, for `init`. It reads files and builds nothing.
#pragma once

#include <glib.h>

// Its strings are interned.
typedef struct {
    const char *program; // the path of the one to time, or of the source with its main; may be NULL
    GPtrArray *others;   // the same of those that were passed over
    gboolean is_google_benchmark; // then the source need not have a main
    // With a build system:
    const char *system; // "CMake"
    const char *build;
    // Without:
    GPtrArray *sources; // globs where they are exact, else paths
    GString *flags;     // each with a space before it
    gboolean math, cxx, fortran;
} Guess;

// FALSE when there is no build system.
gboolean guess_project(Guess *guess);
// From the source files in the folder and under src/.
void guess_sources(Guess *guess);
