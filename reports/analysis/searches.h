// The stored answers of `bisect`.
#pragma once

#include "matrix/results/results.h"

// SearchRecord pointers: for each pair and kind the latest search that ended, or else the latest.
// With a `pair`, only those about it.
GPtrArray *searches_current(const WorkloadResults *workload, const Pair *pair);
// That one of them which reduces the pair, or NULL; see workload_results_reduction.
const SearchRecord *searches_reduction(const WorkloadResults *workload, const Pair *pair);
// Culprit pointers, in order.
GPtrArray *search_culprits(const WorkloadResults *workload, const SearchRecord *search);
// Whether the cell without the culprits is rid of the loss; FALSE too when that was not measured.
gboolean search_culprits_are_needed(const SearchRecord *search);
// From 0 to 1, also for a cure that was stored without it.
double culprit_share_gone(const SearchRecord *search, const Culprit *cure);

typedef struct {
    guint screened, changing; // flags that compiled, and those that changed the hot code
    guint timed;              // builds that worked
} CureTally;

CureTally search_tally(const WorkloadResults *workload, const SearchRecord *search);

static inline gboolean culprit_is_recovery(const SearchRecord *search, const Culprit *culprit)
{
    return search->kind >= SEARCH_COMPILERS && culprit->ratio.value < 1;
}
