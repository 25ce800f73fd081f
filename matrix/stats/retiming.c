#include "matrix/stats/retiming.h"

#include <math.h>

static gboolean take_in(const Assessment *assessment, const Judgement *own, EarlierRatio other,
                        RatioRange *range)
{
    if (!isfinite(other.high))
        return FALSE;
    *range = (RatioRange){fmin(range->least, other.ratio), fmax(range->most, other.ratio)};
    const double apart = 1 + assessment->results->run.threshold_percent / 100;
    return other.low > own->high * apart || other.high * apart < own->low;
}

gboolean retiming_disagrees(const Assessment *assessment, const Comparison *comparison,
                            RatioRange *range)
{
    const Judgement *own = &comparison->judgement;
    const int base = (int)comparison->pair.base, cell = (int)comparison->pair.cell;
    *range = (RatioRange){own->ratio, own->ratio};
    gboolean disagrees = FALSE;
    const GArray *earlier = assessment->workload->cells[cell].earlier;
    for (guint i = 0; i < earlier->len; i++)
        if (g_array_index(earlier, EarlierRatio, i).base == base)
            disagrees |= take_in(assessment, own, g_array_index(earlier, EarlierRatio, i), range);
    const GArray *searches = assessment->workload->searches;
    for (guint i = 0; i < searches->len; i++) {
        const SearchRecord *search = &g_array_index(searches, SearchRecord, i);
        const EarlierRatio ends = {base, search->loss.value, search->loss.low, search->loss.high};
        // The ends of the other kinds may be other binaries.
        if (search->base == base && search->cell == cell && search->loss.value > 0 &&
            (search->kind == SEARCH_CURE || search->kind == SEARCH_PASS ||
             search->kind == SEARCH_FLAGS || search->kind == SEARCH_PROFILE))
            disagrees |= take_in(assessment, own, ends, range);
    }
    return disagrees;
}
