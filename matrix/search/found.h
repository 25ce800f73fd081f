// What the stored searches found.
#pragma once

#include "matrix/options/price.h"
#include "matrix/results/results.h"

// SearchRecord pointers: for each pair and kind the latest search that ended, or else the latest.
// With a `pair`, only those about it. Those that only find evidence are left out.
GPtrArray *searches_current(const WorkloadResults *workload, const Pair *pair);
// The same for one kind, whichever that is; or NULL.
const SearchRecord *searches_find(const WorkloadResults *workload, const Pair *pair,
                                  SearchKind kind);
#define searches_reduction(workload, pair) searches_find(workload, pair, SEARCH_REDUCE)
// Culprit pointers, in order; none for NULL. A flag that gives something up is no cure, and is only
// among the second.
GPtrArray *search_culprits(const WorkloadResults *workload, const SearchRecord *search);
GPtrArray *search_riskier(const WorkloadResults *workload, const SearchRecord *search);
// The first of each, from the current search of that kind; or NULL.
const Culprit *searches_answer(const WorkloadResults *workload, const Pair *pair, SearchKind kind);
const Culprit *searches_riskier(const WorkloadResults *workload, const Pair *pair);
// Of adding the flags of a cure to the slow cell. Any other culprit is free.
Price culprit_price(const WorkloadResults *workload, const Culprit *culprit);
// Whether the base has given up all that these flags would: then that sets the two apart.
gboolean base_allows(const WorkloadResults *workload, const Pair *pair, const char *flags);
// Of adding `flags` to one of the workload's cells.
Price cell_price_of_adding(const WorkloadResults *workload, guint cell, const char *const *flags);
// Whether the cell without the culprits is rid of the loss; FALSE too when that was not measured.
gboolean search_culprits_are_needed(const SearchRecord *search);

typedef struct {
    int before, after;
} Majors;

// The major versions of the compilers on either side of a step; 0 where they are not known.
Majors culprit_majors(const Culprit *step);

typedef struct {
    gboolean has_screened;
    guint changing; // flags that changed the hot code
    guint timed;    // builds that worked
} CureTally;

CureTally search_tally(const WorkloadResults *workload, const SearchRecord *search);

static inline gboolean culprit_is_recovery(const SearchRecord *search, const Culprit *culprit)
{
    return search_kind(search)->finds == FINDS_BREAKS && culprit->ratio.value < 1;
}
