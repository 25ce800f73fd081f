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

static WorkScale scale_printed(const Assessment *assessment, const Comparison *comparison)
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

gboolean work_samples_kernel(const Assessment *assessment, guint cell)
{
    const Sampling *sampling = &assessment_readings(assessment, cell)->sampling;
    return sampling->sampler ? sampling->samples_kernel : assessment->results->run.samples_kernel;
}

double work_profiled_part(const Assessment *assessment, guint cell)
{
    const CellResults *readings = assessment_readings(assessment, cell);
    double part = 1;
    // Only time on the clock, taken alone, can hold sleep or the work of several cores.
    if (assessment->metric.source == SOURCE_CLOCK && assessment->method != METHOD_LOCKSTEP)
        part = fmax(1, series_typical(readings, QUANTITY_CPU_SHARE)) *
               (1 - series_typical(readings, QUANTITY_WAITING_SHARE));
    if (!work_samples_kernel(assessment, cell))
        part *= series_typical(readings, QUANTITY_USER_SHARE);
    return part;
}

WorkScale work_scale(const Assessment *assessment, const Comparison *comparison)
{
    if (metric_is_printed(&assessment->metric))
        return scale_printed(assessment, comparison);
    const Pair *pair = &comparison->pair;
    double ratio = comparison->judgement.ratio;
    if (assessment->metric.source == SOURCE_COUNTER)
        ratio = series_typical(assessment_readings(assessment, pair->cell), QUANTITY_CPU) /
                series_typical(assessment_readings(assessment, pair->base), QUANTITY_CPU);
    ratio *=
        work_profiled_part(assessment, pair->cell) / work_profiled_part(assessment, pair->base);
    return (WorkScale){.ratio = isfinite(ratio) && ratio > 0 ? ratio : comparison->judgement.ratio};
}
