// The true ratio of unlike code can move with the machine's load, which no interval from one race
// covers. It shows when the same two binaries are timed at another time.
#pragma once

#include "matrix/stats/assessment.h"

typedef struct {
    double least, most; // of the ratios that were measured
} RatioRange;

// Whether an earlier run or a later search disagrees with the comparison: their intervals lie more
// than the threshold apart.
gboolean retiming_disagrees(const Assessment *assessment, const Comparison *comparison,
                            RatioRange *range);

typedef struct {
    Judgement loss;
    gboolean is_averaged; // over the layout shifts
} Quote;

// The loss for a search's answer and for a bug: the average over the layouts, wherever one was
// taken. It is the run's, unless the searches' rounds, on which the cause rests, disagree with it
// or give a closer average.
Quote retiming_to_quote(const Assessment *assessment, const Comparison *comparison);
