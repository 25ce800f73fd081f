// Sorts what a compiler says by the hot function that it concerns, and drops the rest.
#pragma once

#include "matrix/results/results.h"
#include "runners/build/build.h"

typedef struct Notebook Notebook;

// The hot functions are those of any of the workload's cells.
Notebook *notebook_new(const WorkloadResults *workload);
void notebook_free(Notebook *notebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notebook, notebook_free)

// `function` may be mangled, a clone or a whole declaration. Returns whether it is hot.
gboolean notebook_about_function(Notebook *notebook, RemarkTopic topic, const char *function,
                                 const char *text);
// For the function whose code is on that line; the text gets the place before it.
void notebook_about_line(Notebook *notebook, RemarkTopic topic, const char *path, int line,
                         const char *text);
// Both must match: `file` is without its folder, or "" for any.
void notebook_untrained(Notebook *notebook, const char *name, const char *file);
// Remark, with interned strings. The notebook starts afresh.
GArray *notebook_take(Notebook *notebook);

// The readers of a finished build that was asked for remarks.
void gcc_read_remarks(const Build *build, Notebook *notebook);
void clang_read_remarks(const Build *build, Notebook *notebook);
