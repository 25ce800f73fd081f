// All the flags that might be a cure, in tiers from the likeliest to the least likely.
#pragma once

#include "matrix/search/edits.h"
#include "runners/search/search.h"

typedef enum {
    TIER_OWN,      // the user's
    TIER_SHARED,   // the base's own flags, and the cures of other losses in the same results
    TIER_KNOWN,    // the hints for the cause
    TIER_RELATED,  // options named like the cause or the pass
    TIER_HINTS,    // options as the base has them, and the hints for other causes
    TIER_SWITCHES, // every other switch and choice
    TIER_LIMITS,
    TIER_WIDE,
    TIER_COUNT,
} Tier;

typedef struct Candidates Candidates;

// Whether a flag changes too much to point at any one part of the compiler.
gboolean candidate_is_wide(const char *flags);

// Interned: the flags that take the edit back. NULL where there is no telling.
const char *candidate_undoing(const Edit *edit);

// Borrows `search`.
Candidates *candidates_new(const Search *search);
void candidates_free(Candidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidates, candidates_free)

// Extra, borrowed; none is in two tiers. The compiler's lists are read only when needed.
const GPtrArray *candidates_tier(Candidates *candidates, Tier tier);
