// How a search times its candidates: as the cells of an experiment of their own, which shares the
// cache of the results folder and keeps its readings in a store apart.
#pragma once

#include "matrix/stats/question.h"
#include "runners/search/search.h"

// Its plan has a cell for each recipe. NULL, with the search's error, where a compiler does not
// work.
Rebuild *timing_build(Search *search, const Recipe *const *recipes, guint count);

// Races the base, the slow cell and then `recipes`, until `questions` are answered. Valid until the
// search times anything else. NULL once it has stopped; a race goes on from the rounds that it had.
Assessment *timing_ask(Search *search, const char *label, const GPtrArray *recipes,
                       Questions questions);
// Fills in a step from the answer to one question of that race.
void timing_describe(const Assessment *assessment, const Question *question, SearchStep *step);
// Builds, runs and profiles one recipe. Borrowed, and valid as long; NULL likewise.
const CellResults *timing_profile(Search *search, const Recipe *recipe);

// Sets `candidate` against `reference`. `limit` is the ratio to tell it from, or 0 for the run's
// threshold. FALSE once the search has stopped.
gboolean search_step(Search *search, SearchRole role, const Candidate *reference,
                     const Candidate *candidate, double limit, SearchStep *step);
// The same, for whether it is behind by more than this share of the loss, as the two cells show
// that in the same heats.
Answer search_is_behind(Search *search, SearchRole role, const Candidate *reference,
                        const Candidate *candidate, double share, SearchStep *step);
// Times the two cells again, unless the request has the loss. FALSE when the search ends here.
gboolean search_confirm_loss(Search *search);
// Whether the candidate is slow as the cell is.
Answer search_has_loss(Search *search, const Candidate *candidate);
// Confirms on fresh rounds that `alone` has the loss, and ends the search accordingly. `rest`,
// which may be NULL, is the cell without the culprits.
void search_conclude(Search *search, SearchState state, const Candidate *alone,
                     const Candidate *rest);
