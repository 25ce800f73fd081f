// Keeps watch over a run's builds, to stop those that would be wasted. It runs each baseline as
// soon as it is built, and under a time limit keeps time back for measuring what has been built.
#pragma once

#include "runners/campaign/plan.h"
#include "runners/measure/runner.h"

typedef struct BuildWatch BuildWatch;

// Borrows both. `runners` has one for each workload.
BuildWatch *build_watch_new(const Plan *plan, const Runner *runners);
void build_watch_free(BuildWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildWatch, build_watch_free)

// Carries out the plan's builds, the baselines first. One that is given up is skipped.
gboolean build_watch_run(BuildWatch *watch, GError **error);
// Once the run is open: fails each baseline whose output was seen to change.
gboolean build_watch_put_failures(BuildWatch *watch, GError **error);
// The builds that were given up for lack of time.
guint build_watch_count_unbuilt(const BuildWatch *watch);
