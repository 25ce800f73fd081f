// The narrowest test of a cause: the slow cell's program with only the blamed instructions
// replaced, raced against a copy that has them as they were, at the same addresses.
#pragma once

#include "runners/search/search.h"

typedef struct {
    Interval loss_share; // that the edited program still has; NAN where it could not be timed
    gint64 address;      // of the one instruction that is enough for that; or 0
} EditResult;

// This may stop the search.
EditResult edited_race(Search *search, const Cause *cause);
