// Keeps watch over a run's builds, to stop those that would be wasted. It runs each baseline as
// soon as it is built, and under a time limit keeps time back for measuring what has been built.
#pragma once

#include "runners/campaign/plan.h"
#include "runners/measure/runner.h"

// Carries out the plan's builds, the baselines first. One that is given up is skipped, and counted
// in `unbuilt` if that was for lack of time. `runners` has one for each workload, and `baselines`
// gets an Entry for each: its status is STATUS_WRONG_OUTPUT if its output was seen to change.
gboolean build_watch_run(const Plan *plan, const Runner *runners, GArray *baselines, guint *unbuilt,
                         GError **error);
