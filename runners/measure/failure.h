// What becomes of a run that failed. It is its cell's status at once, and stays so unless it is
// shown to come from taking turns. Either way the run is on record.
#pragma once

#include "runners/measure/runner.h"

// Numbers the run, and makes it the status of the cell, which holds its own readings, and its
// twins.
void failure_put(Store *store, Place place, FailedRun run, const char *log_tail);
// Rules the cell and its twins out of one metric, though the run itself went well.
void failure_put_for_metric(Store *store, Place place, Status status, const char *detail);
// The cell works after all.
void failure_put_none(Runner *runner, guint cell);
// Gives the entry's status to its cell and that cell's twins. A failure is kept as a FailedRun,
// with its logs.
gboolean runner_put_status(Runner *runner, const Entry *entry, GError **error);
// After a lockstep or paused run in which some entries failed: charges each failure, and repeats
// the run until retrial_state() decides on all. One that is excused sends the workload solo.
gboolean retry_failures(Runner *runner, Entry *entries, guint count, TrialKind kind,
                        GError **error);
