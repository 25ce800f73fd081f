// The programs that a project's build files make, and which of them is worth timing.
#pragma once

#include "matrix/experiment/metric.h"

typedef struct {
    const char *exe;   // relative to the project; interned, as is `build`
    const char *build; // the command that makes it; NULL for the usual one
    gboolean by_default;
    gboolean is_google_benchmark;
} Program;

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

// Whether a source includes Google Benchmark's header.
gboolean timings_use_benchmark(const char *text);
// Marks each Program that is named after such a source.
void timings_mark_benchmarks(GPtrArray *programs);
// Whether the sources name data by a path from the project's folder, and so must run in it.
gboolean timings_need_own_folder(void);
// PrintedMetric, with interned strings: the rates that the likeliest source prints, which `path` is
// then set to. NULL when none prints any.
GArray *timings_find_rates(char **path);

#define CMAKE_CONFIGURE "cmake -B om-build -DCMAKE_BUILD_TYPE=Release"
