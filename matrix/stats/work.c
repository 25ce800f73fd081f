#include "matrix/stats/work.h"

#include <math.h>

// Of the change in the figure. A run that changes by less is taken to last a fixed time.
#define LEAST_SHARE_IN_RUN 0.15

static Judgement judge_runs(const Assessment *assessment, const Pair *pair, Quantity quantity)
{
    Series series = assessment_series(assessment, assessment->method, AS_BUILT);
    series.quantity = quantity;
    g_autoptr(GArray) ratios =
        series_log_ratios(assessment_readings(assessment, pair->base),
                          assessment_readings(assessment, pair->cell), series);
    const Estimate estimate = values_estimate(ratios, 0);
    return (Judgement){estimate, exp(estimate.mean), exp(estimate.mean - 2 * estimate.error),
                       exp(estimate.mean + 2 * estimate.error), .verdict = VERDICT_INCONCLUSIVE};
}

static gboolean follows_figure(Judgement runs, double figure)
{
    return (runs.ratio - 1) / (figure - 1) >= LEAST_SHARE_IN_RUN && (runs.low > 1 || runs.high < 1);
}

WorkScale work_scale(const Assessment *assessment, const Comparison *comparison)
{
    const Pair *pair = &comparison->pair;
    const double figure = comparison->judgement.ratio;
    const char *part = assessment_readings(assessment, pair->base)->sampling.part;
    if (part != assessment_readings(assessment, pair->cell)->sampling.part)
        return (WorkScale){NAN, TRUE, TRUE};
    if (part || assessment->metric.runs_alone)
        return (WorkScale){figure, TRUE, !part && assessment->metric.printed.shares_run};
    // The program may watch either clock.
    const Judgement cpu = judge_runs(assessment, pair, QUANTITY_CPU);
    const gboolean fixed_work = follows_figure(cpu, figure) &&
                                follows_figure(judge_runs(assessment, pair, QUANTITY_WALL), figure);
    return (WorkScale){fixed_work ? cpu.ratio : figure, !fixed_work,
                       assessment->metric.printed.shares_run};
}
