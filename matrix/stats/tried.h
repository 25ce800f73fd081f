// The cells that `why` adds: a slow cell with a cure that gives up nothing. They race beside the
// run, against its baseline, the cell that it recommends and the cells that they come from. That
// race has the run's axes and one more, TRIED_AXIS, whose first level adds nothing.
#pragma once

#include "matrix/owner.h"
#include "matrix/stats/recommendation.h"

// A cell to add.
typedef struct {
    guint origin;
    const char *flags; // interned
    double score;      // as it is expected among the recommendation's `scores`
} Proposal;

// Proposal: the few that could be recommended, best first. None if all have been raced.
GArray *tried_proposals(const Recommendation *own);

typedef struct {
    Recommendation *choice; // among the cells of that race, which are those meant below
    guint incumbent;        // the cell that the run itself recommends, or one as good
    gboolean is_adopted;    // `choice` is an added cell, shown to be faster than all of the run's
} Tried;

// NULL unless a finished race was of the very programs, inputs and CPU that `own` is about.
Tried *tried_new(const Recommendation *own);
DEFINE_FREE(Tried, tried_free, (choice, recommendation_free))

// The recommendation that stands. `tried` may be NULL.
const Recommendation *tried_outcome(const Tried *tried, const Recommendation *own);
// Those that were added to a cell of that race, or NULL.
const char *tried_flags(const Grid *grid, guint cell);
// The first workload in which it does not work, or NULL.
const WorkloadResults *tried_find_failure(const Tried *tried, guint cell);
