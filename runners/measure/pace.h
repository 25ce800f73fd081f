// How lockstep is paced, and how long things will take.
#pragma once

#include "matrix/stats/schedule.h"
#include "runners/measure/runner.h"

// Sets slices in proportion to each entry's expected length, so that all finish together.
void pace_slices(const Assessment *assessment, Entry *entries, guint count);
// How many cells may be in memory at once; below 2, lockstep will not do.
guint pace_heat_size(const Assessment *assessment, double free_bytes);
double pace_round_seconds(const Assessment *assessment, const Round *round);
// 0 for none.
double pace_budget_seconds(const Measure *measure, double all_cells_seconds);
// Tells how long the measuring of `count` checked workloads will take, as a range.
void pace_announce(const Runner *runners, guint count);
// These set the slice and the pauses of a paused run: from its length alone, or its last reading.
void pace_pause_start(Entry *entry, double seconds);
void pace_pause_throughout(Entry *entry);
