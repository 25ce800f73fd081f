// Whether a run failed of itself, or only because it had to take turns.
#pragma once

#include "runners/measure/runner.h"

// After a run of `kind`, lockstep or paused, in which some of the entries failed: charges each
// failure and repeats the run until retrial_state() decides on all. A workload with one that is
// excused is measured solo from then on.
gboolean retry_failures(Runner *runner, Entry *entries, guint count, TrialKind kind,
                        GError **error);
