// Hands the ratios of one run on to the next run of the same binaries, for matrix/stats/retiming.h.
#pragma once

#include "matrix/store/store.h"

// Adds to `kept`, which earlier_new() makes, the ratios of `results`.
GArray *earlier_new(void);
void earlier_keep(GArray *kept, const Results *results);
// Once the current run has all of its entries.
void earlier_put(const GArray *kept, Store *store);
