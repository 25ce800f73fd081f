// One figure for each cell that agrees with all of the judged ratios as far as they allow.
// Ratios to the baseline alone would not do: two neighbours may be known to 0.1% against each
// other and only to 3% against the baseline.
#pragma once

#include "matrix/stats/comparison.h"

// Sets `relative` and `fastest`.
void fit_cells(Assessment *assessment);
