// How often each instruction of a build runs, by Valgrind. Samples say where the time goes, but not
// that, and a loss of a few percent drowns in their noise.
#pragma once

#include "runners/search/search.h"

typedef struct {
    const Build *build;
    const CellResults *sampled; // its listing and samples are carried over
    GArray *listing;            // Instruction: to be filled
} Counting;

// Runs them side by side. Returns why they could not be counted, interned; or NULL. This may stop
// the search.
const char *counts_take(Search *search, const Counting *each, guint count);
