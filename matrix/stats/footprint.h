// Cells in lockstep evict each other's cache, and each must refill it after every turn. How much
// memory a cell touches bounds that cost.
#pragma once

#include "matrix/results/results.h"

// However long a slice the cache asks for, a run still takes this many turns.
enum { FEWEST_TURNS = 16 };

// What the cell touches, beyond what any process does to start.
double footprint_bytes(const CellResults *cell);
// The part of that which a cache could have kept.
double footprint_cached_bytes(const CellResults *cell);
// Whether so much could cost a few percent in the shortest slices.
gboolean footprint_is_heavy(double bytes);
// A slice in which refilling so much costs a few percent at worst.
double footprint_slice_seconds(double cached_bytes);
