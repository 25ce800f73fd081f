#include "matrix/stats/assessment.h"

#include "matrix/each.h"
#include "matrix/stats/fit.h"
#include "matrix/stats/fixed_time.h"
#include "matrix/stats/layout.h"
#include "matrix/stats/soundness.h"
#include "matrix/stats/unusual.h"

#include <math.h>

static gboolean works(const Assessment *assessment, guint cell)
{
    return assessment->workload->cells[cell].outcome.status == STATUS_OK;
}

static guint count_races(const Assessment *assessment)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        const Pair *pair = &assessment_comparison(assessment, i)->pair;
        const gsize a = assessment->twins[pair->base], b = assessment->twins[pair->cell];
        if (a != b)
            g_hash_table_add(
                seen, GSIZE_TO_POINTER(MAX(a, b) * assessment->workload->cell_count + MIN(a, b)));
    }
    return g_hash_table_size(seen);
}

static void list_comparisons(Assessment *assessment)
{
    g_autoptr(GArray) pairs = grid_pairs(assessment->results->grid, (guint)assessment->baseline);
    for (guint i = 0; i < pairs->len; i++) {
        const Comparison comparison = {.pair = g_array_index(pairs, Pair, i)};
        if (works(assessment, comparison.pair.base) && works(assessment, comparison.pair.cell))
            g_array_append_val(assessment->comparisons, comparison);
    }
}

Judge *assessment_new_judge(const Assessment *assessment, guint comparisons, Looks looks)
{
    const Results *results = assessment->results;
    comparisons *= MAX((guint)results->run.suite_size, results->workloads->len);
    return judge_new(results->run.threshold_percent, comparisons, looks);
}

Assessment *assessment_new(const Results *results, guint workload)
{
    Assessment *assessment = g_new0(Assessment, 1);
    assessment->results = results;
    assessment->place = workload;
    assessment->workload = results->workloads->pdata[workload];
    assessment->metric = results_metric(results, workload);
    assessment->baseline =
        workload_results_baseline(assessment->workload, (guint)results->run.baseline);
    assessment->twins = workload_results_twins(assessment->workload);
    assessment->comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    assessment->relative = g_new0(double, assessment->workload->cell_count);
    if (assessment->baseline != NO_INDEX)
        list_comparisons(assessment);
    assessment->races = count_races(assessment);
    assessment->judge = assessment_new_judge(assessment, assessment->races,
                                             results->run.rounds ? LOOKS_ONE : LOOKS_EVERY_ROUND);
    assessment_update(assessment);
    return assessment;
}

void assessment_free(Assessment *assessment)
{
    judge_free(assessment->judge);
    g_array_unref(assessment->comparisons);
    g_free(assessment->relative);
    g_free(assessment->twins);
    g_free(assessment);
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

// Judges the rounds at `shift`. Fresh rounds are too few to show how often a run is unusual, so
// that is learnt from the ordinary ones as well.
static Judgement judge_rounds(const Assessment *assessment, const Judge *judge, Pair pair,
                              int shift)
{
    if (assessment->twins[pair.base] == assessment->twins[pair.cell])
        return (Judgement){.ratio = 1, .low = 1, .high = 1, .verdict = VERDICT_SAME};
    const CellResults *base = assessment_readings(assessment, pair.base),
                      *cell = assessment_readings(assessment, pair.cell);
    const Series series = assessment_series(assessment, assessment->method, AS_BUILT);
    g_autoptr(GArray) rounds = series_pairs(base, cell, series);
    const guint fixed = (guint)assessment->results->run.rounds;
    if (fixed && rounds->len > fixed)
        g_array_set_size(rounds, fixed);
    guint count = rounds->len;
    if (shift == FRESH) {
        g_autoptr(GArray) fresh =
            series_pairs(base, cell, assessment_series(assessment, assessment->method, FRESH));
        g_array_append_vals(rounds, fresh->data, count = fresh->len);
    }
    const double resolution = series_resolution(base, series);
    const Unusual unusual = unusual_take(rounds, series, resolution);
    g_autoptr(GArray) ratios = values_new();
    array_for_each (const PairedRuns, round, rounds)
        if (round->base->shift == shift)
            g_array_append_vals(ratios, &(double){round->cell_value - round->base_value}, 1);
    Judgement judgement =
        judge_add_unusual(judge, judge_readings(judge, ratios, resolution), unusual);
    judgement.estimate.count = count;
    return fixed_time_temper(assessment, judgement);
}

Judgement assessment_judge(const Assessment *assessment, guint base, guint cell)
{
    return judge_rounds(assessment, assessment->judge, (Pair){.base = base, .cell = cell},
                        AS_BUILT);
}

Judgement assessment_judge_fresh(const Assessment *assessment, const Judge *judge, guint base,
                                 guint cell)
{
    return judge_rounds(assessment, judge, (Pair){.base = base, .cell = cell}, FRESH);
}

static void judge_all(Assessment *assessment)
{
    assessment->method = assessment->solo.cause == SOLO_NOT ? METHOD_LOCKSTEP : METHOD_SOLO;
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        Comparison *comparison = assessment_comparison(assessment, i);
        const Pair pair = comparison->pair;
        const gboolean twins = assessment->twins[pair.base] == assessment->twins[pair.cell];
        *comparison = (Comparison){.pair = pair,
                                   .method = twins ? METHOD_IDENTICAL : assessment->method,
                                   .judgement = assessment_judge(assessment, pair.base, pair.cell)};
    }
}

void assessment_update(Assessment *assessment)
{
    assessment->fixed_time = fixed_time_find(assessment);
    assessment->solo = soundness_of_workload(assessment);
    judge_all(assessment);
    if (assessment->method == METHOD_LOCKSTEP) {
        const SoloReason reason = soundness_cross_check(assessment);
        if (reason.cause != SOLO_NOT && assessment->results->run.method == METHOD_AUTO) {
            assessment->solo = reason;
            judge_all(assessment);
        }
    }
    fit_cells(assessment);
    layout_assess(assessment);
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

double comparison_strength(const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    return judged->ratio > 1 ? log(judged->low) : -log(judged->high);
}
