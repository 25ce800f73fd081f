// From the places where samples fell to the rows of a profile.
#pragma once

#include "runners/binary/object.h"
#include "runners/perf/sampler.h"

// ProfileRow, with interned strings.
GArray *symbolize_hits(const GArray *hits, const Program *program);
