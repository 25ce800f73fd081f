// The adapter for C-Vise, llvm-reduce and clang-format.
#pragma once

#include "runners/machine/checkup.h"
#include "runners/progress.h"
#include "runners/reduce/test_case.h"

// The option of `optmatrix reduce` by which they ask about a candidate.
#define JUDGE_OPTION "judge"

// A case this short fits on a screen, and only `reduce` goes on with it.
enum { SCREEN_LINES = 25 };

typedef struct {
    const char *case_path;      // where the case is saved, and replaced by each smaller one
    const Toolchain *toolchain; // whose IR it is
    guint jobs;
    const Progress *progress;
} ReducerSpec;

// Runs to its end, unless it sets `problem`, which says why not, or fails with an error.
gboolean reducers_run(const ReducerSpec *spec, char **problem, GError **error);
// The text, laid out for a reader.
char *reducers_format(const TestCase *test);
// The file from which that search goes on.
char *reduction_saved_path(const char *results_folder, guint workload, int search);
// Whether `text`, in place of a stored reduction's own, passes the test that the reducers had to.
gboolean reduction_check(const char *results_folder, guint workload, const Reduction *reduction,
                         const char *text);

gboolean reducers_have_cvise(void);
void reducers_checkup(GPtrArray *items);
