// Several workloads at once: each cell against the baseline, and its geometric mean.
#pragma once

#include "reports/analysis/analysis.h"

typedef struct {
    Judgement change; // its ratio is NAN when unknown
    guint count;      // of the workloads that count in it
} Mean;

// What there is to tell of a workload, the gravest first.
typedef enum {
    NEWS_FAILED,
    NEWS_REGRESSION,
    NEWS_UNCONFIRMED, // the same, but it may be alignment luck
    NEWS_SLOWER,      // than the baseline
    NEWS_LOST,        // its results never came
    NEWS_OPEN,        // it may have lost
    NEWS_CHANGED,     // a gain, luck, or one compiler losing to the other
    NEWS_NONE,
} News;

gboolean suite_has_news(const Analysis *analysis, News news);
// The gravest that it has.
News suite_news(const Analysis *analysis);
// The ratio that this news is about; INFINITY where a failure leaves none.
double suite_change(const Analysis *analysis);
// The same Analysis: the gravest news first, and within each the largest change.
GPtrArray *suite_sorted(const GPtrArray *analyses);

// For each model of CPU, an array of the Analysis that it measured; no mean reaches beyond one.
// Both have the worst regression first. A lost workload is in none.
GPtrArray *suite_groups(const GPtrArray *analyses);
// guint: every cell but the baseline, the worst loss in any workload first.
GArray *suite_cells(const GPtrArray *analyses);
// The cell against the experiment's own baseline, never a stand-in; NULL when it has no ratio.
const Comparison *suite_comparison(const Analysis *analysis, guint cell);
// Not when its ratio is from so few rounds that it could swamp what the other workloads show.
gboolean suite_counts_in_mean(const Analysis *analysis, guint cell);
// The same mean as the recommendation takes.
Mean suite_mean(const GPtrArray *group, guint cell);
