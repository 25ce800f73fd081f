#include "matrix/stats/retiming.h"

#include "matrix/each.h"

#include <math.h>

static gboolean lie_apart(const Assessment *assessment, const Judgement *own, Interval other)
{
    const double apart = 1 + assessment->results->run.threshold_percent / 100;
    return other.low > own->high * apart || other.high * apart < own->low;
}

// Interval: what the searches found between the same two binaries.
static GArray *list_searched(const Assessment *assessment, Pair pair)
{
    GArray *losses = g_array_new(FALSE, FALSE, sizeof(Interval));
    array_for_each (const SearchRecord, search, assessment->workload->searches) {
        if (!search_kind(search)->has_own_ends && search->base == (int)pair.base &&
            search->cell == (int)pair.cell && search->loss.value > 0 && isfinite(search->loss.high))
            g_array_append_val(losses, search->loss);
    }
    return losses;
}

gboolean retiming_disagrees(const Assessment *assessment, const Comparison *comparison,
                            RatioRange *range)
{
    g_autoptr(GArray) others = list_searched(assessment, comparison->pair);
    array_for_each (const EarlierRatio, earlier,
                    assessment->workload->cells[comparison->pair.cell].earlier)
        if (earlier->base == (int)comparison->pair.base && isfinite(earlier->high))
            g_array_append_vals(others, &(Interval){earlier->ratio, earlier->low, earlier->high},
                                1);
    *range = (RatioRange){comparison->judgement.ratio, comparison->judgement.ratio};
    gboolean disagrees = FALSE;
    array_for_each (const Interval, other, others) {
        *range = (RatioRange){fmin(range->least, other->value), fmax(range->most, other->value)};
        disagrees |= lie_apart(assessment, &comparison->judgement, *other);
    }
    return disagrees;
}

Judgement retiming_to_quote(const Assessment *assessment, const Comparison *comparison)
{
    g_autoptr(GArray) losses = list_searched(assessment, comparison->pair);
    const Interval *surest = NULL;
    array_for_each (const Interval, loss, losses)
        if (loss->low > 1 && (!surest || loss->high / loss->low < surest->high / surest->low))
            surest = loss;
    Judgement quoted = comparison->judgement;
    if (surest && quoted.verdict == VERDICT_SLOWER && lie_apart(assessment, &quoted, *surest)) {
        quoted.ratio = surest->value;
        quoted.low = surest->low;
        quoted.high = surest->high;
    }
    return quoted;
}
