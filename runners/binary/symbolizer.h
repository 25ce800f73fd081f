// From the places where samples fell to the rows of a profile.
#pragma once

#include "matrix/results/records.h"
#include "runners/perf/sampler.h"

// ProfileRow, with interned strings. `program` is the cell's binary, and `link_map` what its
// linker wrote about it, or NULL.
GArray *symbolize_hits(const GArray *hits, const char *program, const char *link_map);
