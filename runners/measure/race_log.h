// The decisions of a race, for -v.
#pragma once

#include "matrix/stats/schedule.h"
#include "runners/progress.h"

void race_log_method(const Assessment *assessment);
// Why the race is over, and what became of the layout check of each difference.
void race_log_end(const Assessment *assessment, const Terms *terms, int rounds);

// For every user, who need not wait for the report. Before the rounds are over it says nothing,
// and returns FALSE, until one of several comparisons has shown a change.
gboolean race_note_verdicts(const Assessment *assessment, gboolean is_over,
                            const Progress *progress);
