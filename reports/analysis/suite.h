// Several workloads at once: each cell against the baseline, and its geometric mean.
#pragma once

#include "reports/analysis/analysis.h"

typedef struct {
    Judgement change; // its ratio is NAN when unknown
    guint count;      // of the workloads that count in it
} Mean;

// For each model of CPU, an array of the Analysis that it measured; no mean reaches beyond one.
// Both have the worst regression first. A lost workload is in none.
GPtrArray *suite_groups(const GPtrArray *analyses);
// guint: every cell but the baseline, the worst loss in any workload first.
GArray *suite_cells(const GPtrArray *analyses);
// The cell against the experiment's own baseline, never a stand-in; NULL when it has no ratio.
const Comparison *suite_comparison(const Analysis *analysis, guint cell);
// Not when its ratio is so vague that it would swamp what the other workloads show.
gboolean suite_counts_in_mean(const Analysis *analysis, guint cell);
// The same mean as the recommendation takes.
Mean suite_mean(const GPtrArray *group, guint cell);
