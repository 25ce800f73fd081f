// The proof of a flag, on fresh rounds. On the slow cell it must remove the loss, and must not do
// as much for the base. On the base it must bring the loss about, and must not do as much harm to
// the slow cell. That says nothing of why: see cause.c.
#pragma once

#include "matrix/search/extra.h"
#include "runners/search/search.h"

// Fills in all of `culprit`, with the extra flag's label as its name; its `ruling` says how it
// went. FALSE once the search has stopped.
gboolean proof_run(Search *search, Side side, const Extra *extra, Culprit *culprit);
