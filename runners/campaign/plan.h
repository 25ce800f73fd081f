// An experiment held against this machine: its compilers, events and CPUs found, and a build
// planned for every cell. Whatever is wrong with the input shows here, before anything is built.
#pragma once

#include "runners/builds/builder.h"
#include "runners/machine/pinning.h"
#include "runners/perf/events.h"
#include "runners/progress.h"

typedef struct {
    const Experiment *experiment;
    char *folder; // of the results; absolute
    BuildCache *cache;
    Topology *topology;
    EventSet *events;
    GPtrArray *builds;  // each Build once: cells with one recipe share it
    GPtrArray *by_cell; // the same, by workload and then by cell
} Plan;

// Borrows `experiment`. Writes nothing.
Plan *plan_new(const Experiment *experiment, const char *folder, GError **error);
// The same with the cache of another plan, which knows the compilers and the files already.
Plan *plan_new_in(const Experiment *experiment, BuildCache *cache, GError **error);
DEFINE_FREE(Plan, plan_free, by_cell, builds, (events, event_set_free), (topology, topology_free),
            (cache, build_cache_release), folder)

// One for each cell.
Build *const *plan_builds(const Plan *plan, guint workload);
// With a job for each CPU.
Builder plan_builder(const Plan *plan, const Progress *progress);
// Carries out its builds with that.
gboolean plan_build_all(const Plan *plan, const Progress *progress, GError **error);
