// The proof of a cause, on fresh rounds. An extra flag on the slow cell must remove both the loss
// and the named change from the function's code, and must not do as much for the base. An extra
// flag on the base must bring both about, and must not do as much harm to the slow cell.
#pragma once

#include "matrix/search/extra.h"
#include "runners/search/search.h"

// Fills in all of `culprit`, with the extra flag's label as its name; its `ruling` says how it
// went. FALSE once the search has stopped.
gboolean proof_run(Search *search, Side side, const Extra *extra, Culprit *culprit);
