// Guesses at what the current folder builds, for `init`. It reads files and builds nothing.
#pragma once

#include "matrix/experiment/workload.h"

// Its strings are interned.
typedef struct {
    const char *path;    // relative to the folder; without a build system, that of its main source
    const char *build;   // the command that makes it; NULL for the usual one
    gboolean by_default; // the usual build makes it, or the source has a main of its own
    gboolean is_google_benchmark;
} Program;

typedef struct {
    GPtrArray *programs; // Program, the one to time first
    // With a build system:
    const char *system; // "CMake"
    const char *build;
    const char *option; // one such as it takes
    // Without:
    char **sources; // globs where they are exact, else paths
    char **flags;
    gboolean math, cxx, fortran;
    // What the sources tell of timing themselves:
    char **benchmarks;       // the bare names of those that use Google Benchmark
    gboolean names_own_data; // by a path from this folder, so that they must run in it
    const char *rate_source; // the likeliest one that prints rates, interned; or NULL
    GArray *rates;           // its PrintedMetric, with interned strings
} Guess;

void guess_timings(Guess *guess);
// After that. FALSE when there is no build system.
gboolean guess_project(Guess *guess);
// From the source files in the folder and under src/.
void guess_sources(Guess *guess);
// Whether a source includes Google Benchmark's header.
gboolean source_uses_benchmark(const char *text);
// Without its folder and endings.
char *bare_name(const char *path);

// Returns NULL for one that is there already or cannot be a program, such as a library.
Program *programs_add(GPtrArray *programs, const char *exe, const char *build, gboolean by_default);
// The most promising first, and otherwise as they came.
void programs_sort(GPtrArray *programs);

typedef enum {
    PROMISE_FOREIGN = -10, // of a bundled project
    PROMISE_TEST = -4,
    PROMISE_PLAIN = 0,
    PROMISE_NAMESAKE = 1, // called after the project, or "main"
    PROMISE_BENCHMARK = 2,
} Promise;

// By the path of a program, or of the source that has its main.
Promise promise_of(const char *path);

// Without comments, and with continued lines joined.
char *build_file_read(const char *path);
// A table of a build file's variables, which starts with those of `parent`, if that is not NULL.
GHashTable *build_variables_new(GHashTable *parent);
void build_variables_set(GHashTable *variables, const char *name, const char *value);
// Fills in $(NAME), ${NAME} and $N from the table. What it lacks becomes `unknown`.
char *build_file_expand(const char *text, GHashTable *variables, const char *unknown);

// Each reads the build file of that name in the current folder, and those that it leads to.
void programs_of_make(GPtrArray *programs, const char *file_name);
void programs_of_cmake(GPtrArray *programs, const char *file_name);

#define CMAKE_CONFIGURE "cmake -B om-build -DCMAKE_BUILD_TYPE=Release"
