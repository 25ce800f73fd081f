// Cells that come out alike only because the difference asked for never reached their builds.
// They must not be reported as the same, so one of each such pair fails, with the reason.
#pragma once

#include "runners/campaign/plan.h"

// Once the plan's builds are made.
void differences_refuse_unreached(const Plan *plan);
// Of a build that was made: what of the user's files it lacked, or shared with all; or NULL.
char *differences_caveat(const Build *build);
