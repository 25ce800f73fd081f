// Whether lockstep, which compares CPU time between programs that share a core, tells the truth
// about a workload.
#pragma once

#include "matrix/stats/comparison.h"

// However long a slice the cache asks for, a run still takes this many turns.
enum { FEWEST_TURNS = 16 };

// A slice in which refilling the cache costs the cell a few percent at worst.
double soundness_slice_seconds(const CellResults *cell);
// From the settings, and from how the cells behave when they run alone.
SoloReason soundness_of_workload(const Assessment *assessment);
// Whether the cell's check run leaves that in doubt, and no solo run has cleared it up. A first run
// may wait for the disk, so it decides nothing itself.
gboolean soundness_needs_solo_run(const Assessment *assessment, guint cell);
// A cell that should now have two runs under the preloaded clock, or NO_INDEX. One is paused, which
// spoils a figure that comes from another clock. In the other the clock leaps at each wait, which
// spoils a figure that times waiting. Lockstep needs the two to print about the same.
int soundness_clock_to_try(const Assessment *assessment);
// Holds the lockstep judgements against the solo rounds, and sets each comparison's `agreement`
// and `solo_rounds`.
SoloReason soundness_cross_check(Assessment *assessment);
// Why lockstep is not used, as a clause; NULL when it is. The names are those of the reason's
// cells.
char *soundness_describe(const Assessment *assessment, const char *cell, const char *base);
