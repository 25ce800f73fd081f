#include "reports/analysis/gaps.h"

#include "matrix/each.h"

#include <math.h>

gboolean comparison_may_be_loss(const Analysis *analysis, const Comparison *comparison)
{
    if (comparison->judgement.verdict == VERDICT_INCONCLUSIVE)
        return comparison_is_open_loss(analysis->assessment, comparison);
    return comparison_showing(comparison) == SHOWS_DOUBT &&
           !(comparison->judgement.high <= 1 + analysis->results->run.threshold_percent / 100);
}

Gaps gaps_find(const Analysis *analysis)
{
    const Assessment *assessment = analysis->assessment;
    Gaps gaps = {0};
    g_autofree gboolean *has_neighbour = g_new0(gboolean, analysis->workload->cell_count);
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        has_neighbour[comparison->pair.base] |= comparison->pair.neighbours;
        has_neighbour[comparison->pair.cell] |= comparison->pair.neighbours;
        gaps.open += comparison_showing(comparison) == SHOWS_DOUBT;
        if (comparison_may_be_loss(analysis, comparison) &&
            (!gaps.riskiest ||
             comparison->judgement.ratio > fmax(gaps.riskiest->judgement.ratio, 0)))
            gaps.riskiest = comparison;
    }
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
        const Status status = analysis_outcome(analysis, cell)->status;
        if (status_is_failure(status))
            gaps.failed++;
        else if (status != STATUS_OK)
            gaps.unmeasured++;
        else if (!has_neighbour[cell] && (int)cell != assessment->baseline)
            gaps.isolated++;
    }
    return gaps;
}

gboolean gaps_may_hide_loss(const Analysis *analysis, const Gaps *gaps)
{
    return gaps->failed || gaps->unmeasured || gaps->isolated || gaps->riskiest ||
           analysis->assessment->fixed_time != NO_INDEX ||
           analysis->assessment->comparisons->len == 0 || !analysis->results->run.finished;
}
