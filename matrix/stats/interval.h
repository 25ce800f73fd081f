// A measured figure with its confidence interval.
#pragma once

#include <math.h>

#include "matrix/stats/judge.h"

typedef struct {
    double value, low, high;
} Interval;

#define NOT_MEASURED ((Interval){NAN, NAN, NAN})

static inline Interval judgement_interval(Judgement judgement)
{
    return (Interval){judgement.ratio, judgement.low, judgement.high};
}
