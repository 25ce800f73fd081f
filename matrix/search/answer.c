#include "matrix/search/answer.h"

#include <math.h>

double loss_limit(double loss)
{
    return pow(loss, SHARE_OF_A_LOSS);
}

Answer answer_has_loss(Interval judged, double loss)
{
    if (judged.value > loss_limit(loss))
        return judged.low > 1 ? ANSWER_YES : ANSWER_UNTESTABLE;
    return judged.high < loss ? ANSWER_NO : ANSWER_UNTESTABLE;
}

gboolean answer_loss_holds(Verdict verdict, double ratio, double loss)
{
    return verdict == VERDICT_SLOWER && ratio > cbrt(loss);
}

double cure_limit(double loss)
{
    return pow(loss, 1 - SHARE_OF_A_CURE);
}

Answer answer_is_cure(Interval judged, double loss)
{
    if (judged.value <= cure_limit(loss))
        return judged.high < loss ? ANSWER_YES : ANSWER_UNTESTABLE;
    return judged.low > 1 ? ANSWER_NO : ANSWER_UNTESTABLE;
}

Ruling ruling_of_gaps(const Gaps *gaps)
{
    const double loss = gaps->loss.ratio, cured = cure_limit(loss), halved = loss_limit(loss);
    const Judgement *left = &gaps->left, *control = gaps->has_control ? &gaps->control : left;
    if (!(gaps->loss.low > 1))
        return RULING_NO_LOSS;
    if (!(left->ratio <= cured))
        return RULING_LOSS_STAYS;
    // What does as much for both sides leaves the gap between them as it was.
    if (!(control->ratio <= halved))
        return RULING_MOVES_BOTH;
    if (left->high <= cured && control->high <= halved)
        return RULING_PROVEN;
    return left->high < loss && control->high < loss ? RULING_UNSETTLED : RULING_UNTESTABLE;
}

const char *ruling_words(Ruling ruling)
{
    static const char *const words[] = {
        [RULING_NONE] = "not put to the proof",
        [RULING_PROVEN] = "proven",
        [RULING_UNSETTLED] = "likely; the rounds were too noisy to prove it",
        [RULING_UNTESTABLE] = "could not be judged",
        [RULING_NO_LOSS] = "the loss itself did not show",
        [RULING_LOSS_STAYS] = "accounts for too little of the loss",
        [RULING_MOVES_BOTH] = "does as much to the other build",
        [RULING_LUCK] = "alignment luck",
    };
    return words[ruling];
}

double share_gone(double loss, double left)
{
    return CLAMP((loss - left) / (loss - 1), 0, 1);
}

double share_closed(double loss, double left)
{
    return 1 - log(left) / log(loss);
}
