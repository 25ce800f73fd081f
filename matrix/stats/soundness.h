// Whether lockstep, which compares CPU time between programs that share a core, tells the truth
// about a workload.
#pragma once

#include "matrix/stats/assessment.h"

// From the settings, and from how the cells behave when they run alone.
SoloReason soundness_of_workload(const Assessment *assessment);
// Holds the lockstep judgements against the solo rounds, and sets each comparison's `agreement`
// and `solo_rounds`.
SoloReason soundness_cross_check(Assessment *assessment);
