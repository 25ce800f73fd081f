// The one comparison that `bug` and `bisect` are about.
#pragma once

#include "reports/analysis/analysis.h"

// Returns the analysis of its workload, with `subject` set. `workload` may be NULL. Without `base`
// and `cell`, which are ids or selectors, it takes the worst regression.
Analysis *subject_choose(const Results *results, const char *workload, const char *base,
                         const char *cell, GError **error);
