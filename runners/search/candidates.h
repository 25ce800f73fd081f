// All the flags that might be a cure, in waves from the likeliest to the least likely.
#pragma once

#include "matrix/search/tweak.h"
#include "runners/search/search.h"

typedef enum {
    WAVE_OWN,      // the user's
    WAVE_KNOWN,    // the base's own flags, and the knobs for the cause
    WAVE_RELATED,  // options as the base has them, and those named like the cause or the pass
    WAVE_KNOBS,    // those for other causes
    WAVE_SWITCHES, // every other switch and choice
    WAVE_LIMITS,
    WAVE_WIDE,
    WAVE_COUNT,
} Wave;

typedef struct Candidates Candidates;

// Borrows `search`.
Candidates *candidates_new(const Search *search);
void candidates_free(Candidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidates, candidates_free)

// Tweak, borrowed; none is in two waves. The compiler's lists are read only when needed.
const GPtrArray *candidates_wave(Candidates *candidates, Wave wave);
