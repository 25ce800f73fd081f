// What the readings of a proof show. Each ratio is of the slower side over the faster, whichever of
// the two was changed.
#pragma once

#include "matrix/results/search_records.h"
#include "matrix/search/answer.h"

typedef struct {
    Judgement loss;       // between the two sides as they are
    Judgement left;       // with the extra flag on one side
    Judgement control;    // with the extra flag on both
    gboolean has_control; // the other side may refuse the extra flag
} Gaps;

Ruling ruling_of_gaps(const Gaps *gaps);
// A few words, for progress.
const char *ruling_words(Ruling ruling);
// How much of the extra time is gone when the ratio `loss` has come down to `left`; from 0 to 1.
double share_gone(double loss, double left);
// The same on a log scale, and without bounds.
double share_closed(double loss, double left);
