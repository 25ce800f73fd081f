// Extra flags, timed with the base and the slow cell in every heat, so that each is judged against
// the loss as it is at that moment. A trial only nominates, and a proof follows on fresh rounds.
#pragma once

#include "runners/search/search.h"

// Sets the status and share of each Extra, made to `side`. One that fails to build, crashes, hangs
// or changes the output has that status and no share. FALSE once the search has stopped, or has
// ended because the loss is no longer there.
gboolean trials_run(Search *search, Side side, const GPtrArray *extras);

// On the slow cell the flag must remove the loss, and must not do as much for the base. On the base
// it must bring the loss about, and must not do as much harm to the slow cell. That says nothing of
// why: see cause.c. Fills in all of `culprit`, with the flag's label as its name. FALSE once the
// search has stopped.
gboolean proof_run(Search *search, Side side, const Extra *extra, Culprit *culprit);
