// A workload's `setup` and `prepare`, which are never timed.
#pragma once

#include "matrix/experiment/run.h"
#include "runners/builds/build.h"

// What {data} stands for. Its name is a digest of `setup` and the files that it names, so workloads
// with one setup share it, and whatever mentions it changes when they do. Borrowed from the cache.
const char *chores_data_folder(BuildCache *cache, const Workload *workload);
// Absolute paths of the files that a run's commands and settings name, those of `setup` included,
// and of those that `more` commands name.
GPtrArray *chores_named_files(const Workload *workload, char *const *level_env,
                              const char *const *more);
// For running the build's program. A build may serve several workloads, so it takes the one.
RunContext chores_context(const Build *build, const Workload *workload);
// Fills that folder, unless it is full. A `setup` that fails is the user's error.
gboolean chores_set_up(BuildCache *cache, const Workload *workload, double timeout_seconds,
                       GError **error);
// Runs `prepare`, if there is one, in `folder`. Sets `problem` when it fails.
gboolean chores_prepare(const RunContext *context, const char *folder, const char *log_path,
                        double timeout_seconds, char **problem, GError **error);

// Runs `argv` once, as the workload's `run` would be, only to see what it reads or loads. For a
// server it is served_run_argv's, which prepares and keeps time for itself.
gboolean chores_run_once(const Build *build, const RunContext *context, const char *const *argv,
                         double timeout_seconds, GError **error);
