// The first run of every binary. It checks the output before any timing counts, warms the caches,
// and sees whether the program has threads.
#pragma once

#include "runners/measure/arena.h"

// No cell is pending afterwards, and the arena knows the right output.
gboolean verify_cells(Arena *arena, GError **error);
