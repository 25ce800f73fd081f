// Many builds in the same heats, for as long as the search asks. The run has shown which method is
// sound for the workload, so no rounds go to checking that again.
#pragma once

#include "runners/search/search.h"

// The first two cells of every contest.
enum { CONTEST_BASE, CONTEST_CELL, CONTEST_ENDS };

typedef struct {
    const char *label;
    const GPtrArray *recipes; // those that follow the ends
    guint most_rounds;
    // Whether a working cell after the ends needs another round, when `rounds` have been run.
    gboolean (*wants_round)(const Assessment *assessment, guint cell, guint rounds, void *data);
    void *data;
} Contest;

// Valid until the search's next contest or step. NULL once the search has stopped; a contest that
// was stopped goes on from the rounds that it had.
Assessment *contest_run(Search *search, const Contest *contest);
// Builds, runs and profiles one recipe. Borrowed, and valid as long; NULL likewise.
const CellResults *contest_profile(Search *search, const Recipe *recipe);
// How many recipes may follow the ends, for all to fit in memory at once.
guint contest_room(const Search *search);

gboolean contest_works(const Assessment *assessment, guint cell);
// Sets the step's status from that cell. If it works, the step also gets the loss between the ends.
void contest_describe(const Assessment *assessment, guint cell, SearchStep *step);
