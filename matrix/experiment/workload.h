// A program with its training run, its measured run, and the way to tell a right answer.
#pragma once

#include "matrix/experiment/language.h"
#include "matrix/experiment/metric.h"

typedef struct {
    char *name;
    char *root;      // absolute; sources and flags are relative to it, and compilers run in it
    char *dir;       // absolute; what {dir} stands for
    char **sources;  // globs expanded; empty for programs built elsewhere
    char **flags;    // between the experiment's and the levels'
    char **patterns; // `sources` as they were typed; may be NULL
    char **libs;
    char *build;  // a project's own build command, in place of `sources`; or NULL
    char *exe;    // what that makes, relative to `dir`
    char **train; // NULL to train on `run`
    char *run;    // with `serve`, it and `train` are clients
    char **env;   // NAME=VALUE, for all of its commands but `build`; may be NULL
    char *setup, *prepare, *serve, *ready; // commands, or NULL
    char *expect;     // an absolute path, or NULL to expect the baseline's output
    char *check;      // a command that judges the output, or NULL
    double tolerance; // relative; 0 for an exact match
    gboolean unchecked;
    GArray *metrics;      // PrintedMetric, shared by copies; NULL where the run is what is measured
    gboolean has_printed; // an earlier run read its metrics, so a miss is no mistake of the user's
    char **other_patterns; // of the metrics that a search leaves out; may be NULL
    gboolean run_given;    // else a timed compiler needs no program
} Workload;

Workload *workload_new(const char *name, const char *root);
Workload *workload_copy(const Workload *workload);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

gboolean workload_set_sources(Workload *workload, const char *const *globs, GError **error);
// Whether any of its commands or settings has a placeholder such as "{port}".
gboolean workload_mentions(const Workload *workload, const char *placeholder);
// Refuses keys that contradict or lack each other.
gboolean workload_check(const Workload *workload, GError **error);
// All that determines how its metrics are read, for fingerprints; NULL without any.
char *workload_describe_metrics(const Workload *workload);
// "must equal the baseline's", for reports.
char *workload_describe_check(const Workload *workload);
// Of a stored workload: fails when a file that it names is gone.
gboolean workload_check_files(const Workload *workload, GError **error);
