// The one comparison that `bug` and `bisect` are about.
#pragma once

#include "reports/analysis/analysis.h"

// Returns the analysis of its workload, with `subject` set. `workload` may be NULL. Without `base`
// and `cell`, which are ids or selectors, it takes the worst regression.
Analysis *subject_choose(const Results *results, const char *workload, const char *base,
                         const char *cell, GError **error);
// FALSE unless both cells work, and were measured together.
gboolean subject_compare(const Assessment *assessment, guint base, guint cell, Comparison *subject);
// Refuses a name that no workload has. `name` may be NULL.
gboolean subject_check_workload(const Results *results, const char *name, GError **error);
