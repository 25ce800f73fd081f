#include "matrix/stats/retiming.h"

#include "matrix/each.h"

#include <math.h>

static gboolean lie_apart(const Assessment *assessment, const Judgement *own, Interval other)
{
    const double apart = 1 + assessment->results->run.threshold_percent / 100;
    return other.low > own->high * apart || other.high * apart < own->low;
}

static gboolean timed_pair(const SearchRecord *search, Pair pair)
{
    return !search_kind(search)->has_own_ends && search->base == (int)pair.base &&
           search->cell == (int)pair.cell && search->loss.value > 0 && isfinite(search->loss.high);
}

static gboolean has_average(const Comparison *comparison)
{
    return comparison->layout.state >= LAYOUT_UNDECIDED &&
           isfinite(comparison->layout.average.high);
}

static void widen(const Assessment *assessment, const Judgement *own, Interval other,
                  RatioRange *range)
{
    const RatioRange both = {fmin(own->ratio, other.value), fmax(own->ratio, other.value)};
    if (lie_apart(assessment, own, other))
        *range = (RatioRange){fmin(range->least, both.least), fmax(range->most, both.most)};
}

gboolean retiming_disagrees(const Assessment *assessment, const Comparison *comparison,
                            RatioRange *range)
{
    const WorkloadResults *workload = assessment->workload;
    *range = (RatioRange){NAN, NAN};
    array_for_each (const SearchRecord, search, workload->searches)
        if (timed_pair(search, comparison->pair))
            widen(assessment,
                  search->is_averaged && has_average(comparison) ? &comparison->layout.average
                                                                 : &comparison->judgement,
                  search->loss, range);
    array_for_each (const EarlierRatio, earlier, workload->cells[comparison->pair.cell].earlier)
        if (earlier->base == (int)comparison->pair.base && isfinite(earlier->high))
            widen(assessment, &comparison->judgement,
                  (Interval){earlier->ratio, earlier->low, earlier->high}, range);
    return !isnan(range->most);
}

// The one that showed the loss with the closest interval. An average beats any one layout.
static const SearchRecord *find_surest(const Assessment *assessment, Pair pair)
{
    const SearchRecord *surest = NULL;
    array_for_each (const SearchRecord, search, assessment->workload->searches) {
        if (!timed_pair(search, pair) || !(search->loss.low > 1))
            continue;
        if (!surest || search->is_averaged > surest->is_averaged ||
            (search->is_averaged == surest->is_averaged &&
             search->loss.high / search->loss.low < surest->loss.high / surest->loss.low))
            surest = search;
    }
    return surest;
}

Quote retiming_to_quote(const Assessment *assessment, const Comparison *comparison)
{
    Quote quote = {comparison->judgement, FALSE};
    if (quote.loss.verdict != VERDICT_SLOWER || comparison->layout.state == LAYOUT_EXPLAINS)
        return quote;
    if (has_average(comparison))
        quote = (Quote){comparison->layout.average, TRUE};
    const SearchRecord *search = find_surest(assessment, comparison->pair);
    if (!search || search->is_averaged < quote.is_averaged)
        return quote;
    const gboolean is_closer = !(quote.loss.low > 1) || search->loss.high / search->loss.low <
                                                            quote.loss.high / quote.loss.low;
    if (search->is_averaged > quote.is_averaged || (search->is_averaged && is_closer) ||
        lie_apart(assessment, &quote.loss, search->loss))
        quote = (Quote){{.ratio = search->loss.value,
                         .low = search->loss.low,
                         .high = search->loss.high,
                         .verdict = VERDICT_SLOWER},
                        search->is_averaged && comparison->layout.state != LAYOUT_IMPOSSIBLE};
    return quote;
}
