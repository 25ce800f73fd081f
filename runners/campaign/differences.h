// Cells that come out alike only because the difference asked for never reached their builds.
// They must not be reported as the same, so one of each such pair fails, with the reason.
#pragma once

#include "matrix/store/store.h"
#include "runners/campaign/plan.h"

// Once the plan's builds are made.
void differences_refuse_unreached(const Plan *plan);
// For a run that has just been opened: what of the user's files its builds lacked, or all shared.
void differences_put_caveats(Store *store, const Plan *plan);
