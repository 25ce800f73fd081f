// From many comparisons to few findings. A step is one change of level, such as pgo=off to pgo=on,
// made in every context that the other axes give; a finding is a step with the smallest set of
// other levels that its effect needs.
#pragma once

#include "matrix/stats/assessment.h"

typedef struct {
    guint axis;
    int from, to;
    GPtrArray *comparisons; // Comparison, one for each context
} Step;

typedef enum {
    SHOWS_LOSS,
    SHOWS_LUCKY_LOSS, // slower as built, but only by alignment
    SHOWS_GAIN,
    SHOWS_NOTHING, // the same, or faster only by alignment
    SHOWS_DOUBT,
    SHOWING_COUNT,
} Showing;

typedef struct {
    const Step *step;
    const Comparison *strongest, *smallest;
    guint members;       // comparisons that show it
    GPtrArray *levels;   // for each other axis a gboolean for each level; NULL where any will do
    GPtrArray *overlaps; // Finding: the same loss or gain, reached by other steps
} Finding;

Showing comparison_showing(const Comparison *comparison);
// Whether it is inconclusive, with no interval or one so wide that it tells nothing.
gboolean judgement_is_vague(const Judgement *judgement);

// Whether `other` is shown to have less than a third of the effect of `strongest`.
gboolean comparison_is_much_smaller(const Comparison *strongest, const Comparison *other);
// Whether `other` shows what `strongest` does, and is not much smaller.
gboolean comparison_shares_finding(const Comparison *strongest, const Comparison *other);

// Whether one figure would misdescribe some of the comparisons that the finding covers.
gboolean finding_varies(const Finding *finding);
// Whether the effect was seen with that level of another axis, and not merely not ruled out.
gboolean finding_is_seen_with(const Grid *grid, const Finding *finding, guint axis, int level);

// Step, by axis and level. They borrow from `assessment`, and findings borrow from them.
GPtrArray *steps_find(const Assessment *assessment);
// Finding, strongest first, one for each finding however many steps reveal it.
GPtrArray *findings_find(const Assessment *assessment, const GPtrArray *steps, Showing showing);
// Moves each regression that is another's loss, reached by another step, into the `overlaps` of the
// stronger. When -O3 implies a harmful flag, the flag is a regression at -O2 and -O3 is one without
// the flag: both lead from one group of equally fast cells to one of equally slow cells.
// `diagnoses` is as for diagnosis_once.
void findings_merge_overlaps(GPtrArray *findings, const Assessment *assessment,
                             GPtrArray *diagnoses);
