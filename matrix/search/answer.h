// What one step of a search learns. The searches here see nothing else of a measurement, so they
// can be tried against simulated ones.
#pragma once

#include "matrix/results/search_records.h"

typedef enum {
    ANSWER_YES,
    ANSWER_NO,
    ANSWER_UNTESTABLE, // it fails, or the readings settle nothing
    ANSWER_STOP,       // the search cannot go on
} Answer;

// `loss` is the regression's ratio, and `judged` sets a candidate against the regression's base.
// Shares of the loss are taken of its logarithm.
#define SHARE_OF_A_LOSS 0.5  // a candidate with more than this has the loss
#define SHARE_OF_A_CURE 0.75 // one that removes this much is a cure

// The ratio past which a candidate has the loss.
double loss_limit(double loss);
Answer answer_has_loss(Interval judged, double loss);
// On fresh rounds a third will do, lest an answer near the limit be lost to noise.
gboolean answer_loss_holds(Verdict verdict, double ratio, double loss);

// The ratio up to which a candidate is a cure.
double cure_limit(double loss);
Answer answer_is_cure(Interval judged, double loss);

// The readings of a proof. Each ratio is of the slower side over the faster, whichever of the two
// was changed.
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
