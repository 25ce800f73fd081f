// The timed rounds of one workload: it runs what the schedule asks for while the budget lasts.
#pragma once

#include "runners/measure/arena.h"

gboolean race_cells(Arena *arena, GError **error);
