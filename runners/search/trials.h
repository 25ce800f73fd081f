// Many extra flags raced at once, with the base and the slow cell in every heat, so that each is
// judged against the loss as it is at that moment. A trial only nominates: see proof.h.
#pragma once

#include "matrix/search/extra.h"
#include "runners/search/search.h"

// Sets the status and share of each Extra, made to `side`. One that fails to build, crashes, hangs
// or changes the output has that status and no share. FALSE once the search has stopped, or has
// ended because the loss is no longer there.
gboolean trials_run(Search *search, Side side, const GPtrArray *extras);
