// A program that works until a set time has passed takes as long however it was built, and in
// lockstep its CPU time is only its share of the turns. It gives itself away when it is paused:
// it then does less work, where any other program does the same work later.
#pragma once

#include "matrix/stats/comparison.h"

// The first working cell that was shown to run for a fixed time, or NO_INDEX.
int fixed_time_find(const Assessment *assessment);
// A cell that should now have a paused run, or NO_INDEX. Those cost time, so it takes a sign: less
// CPU time in lockstep than alone or, once a solo race is over, cells that take about as long.
int fixed_time_suspect(const Assessment *assessment, gboolean race_is_over);
