#include "matrix/stats/comparison.h"

#include "matrix/each.h"
#include "matrix/stats/unusual.h"

#include <math.h>

// What is left of a change that is mostly alignment: by the estimate, and at the very most. With
// more left, that part still deserves a cause.
#define LEFT_OF_LUCK (1.0 / 3)
#define MOST_LEFT_OF_LUCK 0.5

GArray *cell_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(guint));
}

gboolean cell_list_add(GArray *list, guint cell)
{
    array_for_each (const guint, listed, list)
        if (*listed == cell)
            return FALSE;
    g_array_append_val(list, cell);
    return TRUE;
}

gboolean cell_list_add_pair(GArray *list, Pair pair, guint most)
{
    const guint length = list->len;
    cell_list_add(list, pair.base);
    cell_list_add(list, pair.cell);
    const gboolean fits = list->len <= most;
    if (!fits)
        g_array_set_size(list, length);
    return fits;
}

Pair assessment_holders(const Assessment *assessment, Pair pair)
{
    return (Pair){.base = assessment->twins[pair.base], .cell = assessment->twins[pair.cell]};
}

Judge *assessment_new_judge(const Assessment *assessment, guint comparisons, Looks looks)
{
    const Results *results = assessment->results;
    // Rotated rounds are judged in two ways, which share the risk.
    comparisons = MAX(comparisons, results->run.rotates_layout ? 2 : 0);
    comparisons *= MAX((guint)results->run.suite_size, results->workloads->len);
    return judge_new(results->run.threshold_percent, comparisons, looks);
}

const CellResults *assessment_readings(const Assessment *assessment, guint cell)
{
    return &assessment->workload->cells[assessment->twins[cell]];
}

Series assessment_series(const Assessment *assessment, Method method, int shift)
{
    Series series = {TRIAL_SOLO, shift, QUANTITY_WALL};
    if (method == METHOD_LOCKSTEP)
        series = (Series){TRIAL_LOCKSTEP, shift, QUANTITY_CPU};
    if (assessment->metric.source == SOURCE_COUNTER)
        series.quantity = QUANTITY_COUNT;
    else if (metric_is_printed(&assessment->metric))
        series.quantity =
            assessment->metric.higher_is_better ? QUANTITY_PER_FIGURE : QUANTITY_FIGURE;
    return series;
}

// The readings of a program that runs for a fixed time differ only by how late the scheduler lets
// it see the clock. So for it a change stands only when the whole interval passes the threshold.
static Judgement allow_for_fixed_time(const Assessment *assessment, Judgement judgement)
{
    const double threshold = assessment->results->run.threshold_percent / 100;
    if (assessment->fixed_time != NO_INDEX && verdict_is_change(judgement.verdict) &&
        judgement.low <= 1 + threshold && judgement.high >= 1 - threshold)
        judgement.verdict = VERDICT_INCONCLUSIVE;
    return judgement;
}

static Judgement judge_rounds(const Assessment *assessment, const Judge *judge, Pair pair,
                              int shift, const Unusual *known)
{
    if (assessment->twins[pair.base] == assessment->twins[pair.cell])
        return (Judgement){.ratio = 1, .low = 1, .high = 1, .verdict = VERDICT_SAME};
    const CellResults *base = assessment_readings(assessment, pair.base);
    const Series series = assessment_series(assessment, assessment->method, shift);
    g_autoptr(GArray) rounds =
        series_pairs(base, assessment_readings(assessment, pair.cell), series);
    const guint fixed = (guint)assessment->results->run.rounds;
    const guint count = fixed ? MIN(fixed, rounds->len) : rounds->len;
    const double resolution = series_resolution(base, series);
    const Unusual seen = unusual_take(g_array_set_size(rounds, count), series, resolution);
    g_autoptr(GArray) ratios = values_new();
    array_for_each (const PairedRuns, round, rounds)
        g_array_append_vals(ratios, &(double){round->cell_value - round->base_value}, 1);
    Judgement judgement =
        judge_add_unusual(judge, judge_readings(judge, ratios, resolution), known ? *known : seen);
    judgement.estimate.count = count;
    return allow_for_fixed_time(assessment, judgement);
}

// The mean of the shifts' own estimates, over the first `cycles` rounds of each.
static Judgement judge_cycles(const Assessment *assessment, Pair pair, guint cycles)
{
    const CellResults *base = assessment_readings(assessment, pair.base);
    Estimate shifts[SHIFT_COUNT];
    for (int shift = 0; shift < SHIFT_COUNT; shift++) {
        const Series series = assessment_series(assessment, assessment->method, shift);
        g_autoptr(GArray) ratios =
            series_log_ratios(base, assessment_readings(assessment, pair.cell), series);
        shifts[shift] = values_estimate(g_array_set_size(ratios, MIN(ratios->len, cycles)),
                                        series_resolution(base, series));
    }
    g_autoptr(Judge) judge = assessment_new_judge(assessment, assessment->races, LOOKS_AT_SHIFTS);
    return judge_decide(judge, estimates_average(shifts, SHIFT_COUNT));
}

// For rounds that take the shifts in turn. At first a layout's effect counts as noise, which costs
// nothing where it is small. Where it is large, no number of such rounds would close the interval;
// so once each shift has had two, its effect is taken out, if that gives the closer interval.
static Judgement judge_rotated(const Assessment *assessment, Pair pair)
{
    // An unlucky layout is no unusual run, and must not be set apart as one.
    const Series series = assessment_series(assessment, assessment->method, EVERY_SHIFT);
    const CellResults *base = assessment_readings(assessment, pair.base);
    g_autoptr(GArray) ratios =
        series_log_ratios(base, assessment_readings(assessment, pair.cell), series);
    const Judgement pooled =
        judge_readings(assessment->judge, ratios, series_resolution(base, series));
    Judgement by_shift = judge_cycles(assessment, pair, ratios->len / SHIFT_COUNT);
    by_shift.estimate.count = ratios->len;
    return by_shift.high / by_shift.low < pooled.high / pooled.low ? by_shift : pooled;
}

Judgement assessment_judge(const Assessment *assessment, guint base, guint cell)
{
    const Pair pair = {.base = base, .cell = cell};
    if (assessment->results->run.rotates_layout &&
        assessment->twins[base] != assessment->twins[cell])
        return judge_rotated(assessment, pair);
    return judge_rounds(assessment, assessment->judge, pair, AS_BUILT, NULL);
}

// Fresh rounds are too few to show how often a run is unusual, where the ordinary ones have.
Judgement assessment_judge_fresh(const Assessment *assessment, const Judge *judge, guint base,
                                 guint cell)
{
    const Unusual known = assessment_judge(assessment, base, cell).unusual;
    const Pair pair = {.base = base, .cell = cell};
    return judge_rounds(assessment, judge, pair, FRESH, known.error > 0 ? &known : NULL);
}

const Comparison *assessment_find(const Assessment *assessment, guint base, guint cell)
{
    guint low = 0, high = assessment->comparisons->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (assessment_comparison(assessment, middle)->pair.cell < cell)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < assessment->comparisons->len; low++) {
        const Comparison *comparison = assessment_comparison(assessment, low);
        if (comparison->pair.cell != cell)
            break;
        if (comparison->pair.base == base)
            return comparison;
    }
    return NULL;
}

gboolean comparison_is_on_threshold(const Assessment *assessment, const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    const double threshold = assessment->results->run.threshold_percent / 100;
    return judged->verdict == VERDICT_INCONCLUSIVE && fabs(judged->ratio - 1) >= threshold / 2 &&
           judged->low > 1 - 2 * threshold && judged->high < 1 + 2 * threshold;
}

gboolean comparison_is_open_loss(const Assessment *assessment, const Comparison *comparison)
{
    const double limit = 1 + assessment->results->run.threshold_percent / 100;
    const gboolean shifted = comparison->layout.state == LAYOUT_UNDECIDED;
    return comparison->judgement.verdict == VERDICT_INCONCLUSIVE &&
           !(comparison->judgement.high <= limit) &&
           !(shifted && comparison->layout.average.high <= limit);
}

double comparison_reach(const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    return judged->estimate.mean + hypot(judged->estimate.error, judged->unusual.error);
}

gboolean comparison_may_have_lost(const Assessment *assessment, const Comparison *comparison)
{
    return !(comparison_reach(comparison) <=
             log1p(assessment->results->run.threshold_percent / 100));
}

gboolean comparison_is_mostly_layout(const Comparison *comparison)
{
    const Layout *layout = &comparison->layout;
    const double change = comparison->judgement.estimate.mean;
    const double most_left = log(change > 0 ? layout->average.high : layout->average.low);
    return layout->state == LAYOUT_EXPLAINS ||
           (layout->state >= LAYOUT_UNDECIDED && verdict_is_change(comparison->judgement.verdict) &&
            layout->average.estimate.mean / change < LEFT_OF_LUCK &&
            most_left / change < MOST_LEFT_OF_LUCK);
}

double comparison_strength(const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    return judged->ratio > 1 ? log(judged->low) : -log(judged->high);
}

// The latest readings tell best what the next will be.
double assessment_expected_seconds(const Assessment *assessment, guint cell, TrialKind kind,
                                   Quantity quantity)
{
    enum { RECENT = 7 };
    const CellResults *readings = &assessment->workload->cells[cell];
    g_autoptr(GArray) recent = values_new();
    for (guint i = readings->trials->len; i-- > 0 && recent->len < RECENT;) {
        const Trial *trial = &g_array_index(readings->trials, Trial, i);
        if (trial->kind == kind)
            g_array_append_vals(recent, &(double){trial_value(trial, quantity)}, 1);
    }
    if (recent->len)
        return values_median(recent);
    const gboolean only_built = assessment->metric.runs_compiler;
    return only_built ? readings->outcome.compile_seconds : series_typical(readings, quantity);
}

double assessment_round_seconds(const Assessment *assessment)
{
    double seconds = 0;
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++)
        if (assessment->twins[cell] == cell && assessment_works(assessment, cell))
            seconds += assessment_expected_seconds(assessment, cell, TRIAL_SOLO, QUANTITY_SPAN);
    return seconds;
}
