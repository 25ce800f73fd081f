// What one step of a search learns. The searches here see nothing else of a measurement, so they
// can be tried against simulated ones.
#pragma once

#include "matrix/stats/interval.h"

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
