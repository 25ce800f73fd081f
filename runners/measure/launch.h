// Runs cells: each in an empty folder of its own, through the launcher, with its ending and output
// judged every time.
#pragma once

#include "runners/measure/runner.h"

// A metric's event that was not counted for the whole of a run is an error.
gboolean runner_run(Runner *runner, Entry *entries, guint count, RunMode mode, GError **error);
// `trial` gives the kind, shift, round and heat.
void runner_put_trial(Runner *runner, const Entry *entry, Trial trial);
// Whether the check that this entry passed would pass a run that did nothing.
gboolean runner_find_check_gap(Runner *runner, const Entry *entry, CheckGap *gap, GError **error);
