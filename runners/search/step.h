// The stored steps of a search, and its time.
#pragma once

#include "runners/search/search.h"

// A digest of what a step asks. `candidate` and `extra` may each be NULL. Interned.
const char *step_question(SearchRole role, const Recipe *reference, const Recipe *candidate,
                          const char *extra);
// One that works, and has no figures yet.
SearchStep step_new(const Search *search, SearchRole role, const char *question, const char *label);
// Replaces `step` with the stored answer to its question, if there is one.
gboolean step_recall(const Search *search, SearchStep *step);
// The same with the answer for its two binaries, whatever their flags were.
gboolean step_recall_twin(const Search *search, SearchStep *step);
// Stores it and tells the user; a screen's steps are left for it to commit. FALSE once the search
// has stopped.
gboolean step_put(Search *search, const SearchStep *step);

// Time does not run out before the search has advanced, or a short budget would never end it.
double step_seconds_left(const Search *search);
// FALSE once a brief search has spent what a long shot is worth.
gboolean step_has_patience(const Search *search);
void step_announce(const Search *search, const char *activity, const char *state);
