// A workload's own files: its sources or, of a project, every file. They are the same for all of
// its cells, so each answer here is worked out once. All results are borrowed.
#pragma once

#include "runners/builds/build.h"

// For a BuildCache.
GHashTable *sources_table_new(void);

// Absolute paths, as they were when first asked for.
const GPtrArray *sources_files(const Build *build);
// TreeEntry, likewise; none without a project.
const GPtrArray *sources_entries(const Build *build);
// A digest of what git would answer in the project's copy.
const char *sources_git_state(const Build *build);
// Of the training commands and the files that they name.
const char *sources_training_digest(const Build *build);
// Whether the regular expression matches in any that is source code.
gboolean sources_mention(const Build *build, const char *pattern);
// The variables of the tool's environment that a project's scripts and makefiles refer to.
const char *const *sources_variables(const Build *build);
// A file of a project that has the absolute path of its folder, and so could lead a build out of
// the copy; or NULL.
const char *sources_absolute_mention(const Build *build);
