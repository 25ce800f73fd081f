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
