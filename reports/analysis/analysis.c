#include "reports/analysis/analysis.h"

#include "matrix/each.h"
#include "matrix/stats/layout.h"
#include "reports/analysis/counts.h"

#include <math.h>
#include <string.h>

// What other programs take of the core is no part of a cell's time. But a program that waits, or
// runs by the clock, loses less to them than the rest, so then no time can be put right.
static Quantity choose_time(const Assessment *assessment)
{
    const double notable_share = 0.05;
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++) {
        const CellResults *readings = &assessment->workload->cells[cell];
        if (readings->outcome.status == STATUS_OK && assessment->method == METHOD_SOLO &&
            series_typical(readings, QUANTITY_WAITING_SHARE) > notable_share)
            return QUANTITY_WALL;
    }
    return assessment->fixed_time == NO_INDEX ? QUANTITY_OWN : QUANTITY_WALL;
}

// What unusual runs add to the baseline's mean. The ratios count them, so its own figure must.
static double unusual_factor(const Analysis *analysis)
{
    const Assessment *assessment = analysis->assessment;
    const Judgement *longest = NULL;
    array_for_each (const Comparison, comparison, assessment->comparisons)
        if ((int)comparison->pair.base == assessment->baseline &&
            (!longest || comparison->judgement.estimate.count > longest->estimate.count))
            longest = &comparison->judgement;
    const double factor = longest ? 1 + longest->unusual.excess[OF_BASE] : 1;
    return analysis->metric->higher_is_better ? 1 / factor : factor;
}

// A cell that failed has no figures, whatever was read before it did.
static double typical(const Analysis *analysis, guint cell, Quantity quantity)
{
    const CellResults *readings = assessment_readings(analysis->assessment, cell);
    if (analysis_outcome(analysis, cell)->status != STATUS_OK)
        return NAN;
    // When the compiler is what is timed, the check run is of another program.
    return analysis->metric->runs_compiler
               ? series_median(readings, (Series){TRIAL_SOLO, AS_BUILT, quantity})
               : series_typical(readings, quantity);
}

static double measure_baseline(const Analysis *analysis)
{
    const int baseline = analysis->assessment->baseline;
    const Quantity quantity =
        analysis->metric->source == SOURCE_CLOCK ? analysis->time : QUANTITY_COUNT;
    return baseline == NO_INDEX ? NAN : typical(analysis, (guint)baseline, quantity);
}

static const Comparison *find_baseline_loss(const Analysis *analysis)
{
    const Comparison *worst = NULL;
    double explained = 1;
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons) {
        if (comparison_is_regression(comparison))
            explained = fmax(explained, comparison->judgement.high);
        else if (comparison_showing(comparison) == SHOWS_LOSS &&
                 (!worst || comparison->judgement.low > worst->judgement.low))
            worst = comparison;
    }
    return worst && worst->judgement.low > explained ? worst : NULL;
}

Analysis *analysis_new(const Results *results, guint workload)
{
    Analysis *analysis = g_new0(Analysis, 1);
    analysis->results = results = results_on_node(results, workload, &analysis->on_node);
    analysis->index = workload;
    analysis->workload = results->workloads->pdata[workload];
    analysis->assessment = assessment_new(results, workload);
    analysis->metric = &analysis->assessment->metric;
    analysis->steps = steps_find(analysis->assessment);
    analysis->regressions = findings_find(analysis->assessment, analysis->steps, SHOWS_LOSS);
    analysis->lucky_losses = findings_find(analysis->assessment, analysis->steps, SHOWS_LUCKY_LOSS);
    analysis->gains = findings_find(analysis->assessment, analysis->steps, SHOWS_GAIN);
    analysis->time = choose_time(analysis->assessment);
    analysis->baseline_value = measure_baseline(analysis) * unusual_factor(analysis);
    analysis->baseline_loss = find_baseline_loss(analysis);
    analysis->diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    findings_merge_overlaps(analysis->regressions, analysis->assessment, analysis->diagnoses);
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    g_ptr_array_unref(analysis->diagnoses);
    g_ptr_array_unref(analysis->gains);
    g_ptr_array_unref(analysis->lucky_losses);
    g_ptr_array_unref(analysis->regressions);
    g_ptr_array_unref(analysis->steps);
    assessment_free(analysis->assessment);
    g_free(analysis->subject);
    g_free(analysis);
}

GPtrArray *analyses_new(const Results *results)
{
    GPtrArray *analyses = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    for (guint i = 0; i < results->workloads->len; i++) {
        g_autoptr(GArray) places = results_siblings(results, i);
        for (guint j = 0; j < places->len && g_array_index(places, guint, 0) == i; j++)
            g_ptr_array_add(analyses, analysis_new(results, g_array_index(places, guint, j)));
    }
    return analyses;
}

const char *analysis_cell_id(const Analysis *analysis, guint cell)
{
    return grid_cell(analysis->results->grid, cell)->id;
}

const Outcome *analysis_outcome(const Analysis *analysis, guint cell)
{
    return &analysis->workload->cells[cell].outcome;
}

double analysis_metric(const Analysis *analysis, guint cell)
{
    // A ratio to a count of nothing is only nominal.
    if (analysis->baseline_value == 0)
        return typical(analysis, cell, QUANTITY_COUNT);
    const double ratio = analysis->assessment->relative[cell];
    return analysis->baseline_value * (analysis->metric->higher_is_better ? 1 / ratio : ratio);
}

double analysis_seconds(const Analysis *analysis, guint cell)
{
    // Its runs last a set time, and do not all hold the same benchmarks.
    if (analysis->metric->unit == IN_NANOSECONDS)
        return analysis_metric(analysis, cell) / 1e9;
    return analysis->metric->source == SOURCE_CLOCK ? analysis_metric(analysis, cell)
                                                    : typical(analysis, cell, analysis->time);
}

double analysis_run_seconds(const Analysis *analysis, guint cell)
{
    const CellResults *readings = assessment_readings(analysis->assessment, cell);
    const double aside =
        fmax(series_typical(readings, QUANTITY_SPAN) - series_typical(readings, QUANTITY_WALL), 0);
    if (!analysis->metric->runs_alone)
        return analysis_seconds(analysis, cell) + aside;
    g_autoptr(GArray) all = results_siblings(analysis->results, analysis->index);
    const double whole = series_median(readings, (Series){TRIAL_CHECK, AS_BUILT, QUANTITY_WALL});
    return fmax(whole / all->len, analysis_seconds(analysis, cell)) + aside;
}

double analysis_cpu_seconds(const Analysis *analysis, guint cell)
{
    return analysis_seconds(analysis, cell) * typical(analysis, cell, QUANTITY_CPU) /
           typical(analysis, cell, analysis->time);
}

double analysis_compile_seconds(const Analysis *analysis, guint cell)
{
    return analysis->metric->runs_compiler ? analysis_metric(analysis, cell)
                                           : analysis_outcome(analysis, cell)->compile_seconds;
}

double analysis_rss_bytes(const Analysis *analysis, guint cell)
{
    return typical(analysis, cell, QUANTITY_RSS);
}

const Diagnosis *analysis_diagnosis(const Analysis *analysis, const Comparison *comparison)
{
    return diagnosis_once(analysis->diagnoses, analysis->assessment, comparison);
}

double analysis_profiled_seconds(const Analysis *analysis, guint cell)
{
    const Sampling *sampling = &assessment_readings(analysis->assessment, cell)->sampling;
    if (analysis->metric->runs_alone)
        return analysis_seconds(analysis, cell);
    const double seconds = analysis->metric->source == SOURCE_CLOCK
                               ? analysis_metric(analysis, cell)
                               : typical(analysis, cell, QUANTITY_CPU);
    return seconds * work_profiled_part(analysis->assessment, cell) *
           (sampling->part ? sampling->part_share : 1);
}

Counted analysis_counter(const Analysis *analysis, guint cell, guint event)
{
    const GArray *counts = assessment_readings(analysis->assessment, cell)->counts;
    g_autoptr(GArray) values = values_new();
    g_autoptr(GArray) shares = values_new();
    for (guint i = 0; i < counts->len && analysis_outcome(analysis, cell)->status == STATUS_OK;
         i++) {
        const Count *count = &g_array_index(counts, Count, i);
        // The check run, of heat 0, is watched, which adds switches. It only stands in.
        if (count->event != (int)event ||
            (count->heat == 0 && g_array_index(counts, Count, counts->len - 1).heat > 0))
            continue;
        g_array_append_vals(values, &(double){count_scaled(count)}, 1);
        g_array_append_vals(
            shares, &(double){(double)count->running_ns / (double)MAX(count->enabled_ns, 1)}, 1);
    }
    return (Counted){values_median(values), values_median(shares)};
}

GArray *analysis_counters(const Analysis *analysis, guint cell)
{
    GArray *figures = figures_new();
    const GArray *events = analysis->results->events;
    for (guint event = 0; event < events->len; event++)
        figures_add(figures, g_array_index(events, EventRecord, event).name,
                    analysis_counter(analysis, cell, event).value);
    return figures;
}

double analysis_ipc(const Analysis *analysis, guint cell)
{
    g_autoptr(GArray) figures = analysis_counters(analysis, cell);
    CountPair pair;
    return counts_pair(NULL, figures, &pair) ? pair.after.instructions / pair.after.cycles : NAN;
}

gboolean comparison_may_be_luck(const Analysis *analysis, const Comparison *comparison)
{
    const LayoutState state = comparison->layout.state;
    // Not every comparison against the baseline is given the check.
    if (state == LAYOUT_NOT_NEEDED)
        return !comparison->pair.neighbours && !analysis->metric->runs_compiler &&
               verdict_is_change(comparison->judgement.verdict) &&
               fabs(comparison->judgement.ratio - 1) < LARGEST_LUCK;
    return state != LAYOUT_SURVIVES && state != LAYOUT_EXPLAINS;
}

const Comparison *analysis_regression_of(const Analysis *analysis, guint cell)
{
    const Grid *grid = analysis->results->grid;
    const Comparison *largest = NULL;
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        const int level = grid_cell(grid, cell)->levels[axis];
        const int earlier[] = {0, level - 1};
        for (int i = 0; i < MIN(level, 2); i++) {
            const int base = grid_find_with(grid, cell, axis, earlier[i]);
            const Comparison *step =
                base == NO_INDEX ? NULL : assessment_find(analysis->assessment, (guint)base, cell);
            if (step && comparison_is_regression(step) &&
                (!largest || comparison_strength(step) > comparison_strength(largest)))
                largest = step;
        }
    }
    return largest;
}

gboolean analysis_hides_regression(const Analysis *analysis, const Comparison *comparison)
{
    return comparison_showing(comparison) != SHOWS_LOSS &&
           analysis_regression_of(analysis, comparison->pair.cell);
}

gboolean analysis_ratio_fits(const Analysis *analysis, const Comparison *comparison)
{
    const double judged = comparison->judgement.estimate.mean;
    const double fitted = log(analysis->assessment->relative[comparison->pair.cell]);
    // Figures have three digits, and large ratios two.
    return !(fabs(fitted - judged) > 0.005 + 0.02 * fabs(judged));
}

static Standing standing_of(const Analysis *analysis, guint fastest, guint cell)
{
    const Assessment *assessment = analysis->assessment;
    const Comparison *planned = assessment_find(assessment, fastest, cell);
    planned = planned ? planned : assessment_find(assessment, cell, fastest);
    if (planned && planned->layout.state == LAYOUT_EXPLAINS)
        return STANDING_UNLUCKY;
    switch (assessment_judge(assessment, fastest, cell).verdict) {
    case VERDICT_SAME:
        return STANDING_SAME;
    case VERDICT_SLOWER:
        return STANDING_SLOWER;
    case VERDICT_FASTER:
        return STANDING_UNSETTLED;
    case VERDICT_INCONCLUSIVE:
        break;
    }
    // In a large matrix the two may have shared few heats, or none, but both met the baseline.
    const Comparison *best = assessment_find(assessment, (guint)assessment->baseline, fastest);
    const Comparison *other = assessment_find(assessment, (guint)assessment->baseline, cell);
    return (other ? other->judgement.low : 1) > (best ? best->judgement.high : 1)
               ? STANDING_SLOWER
               : STANDING_UNSETTLED;
}

static GArray *cells_between(const Analysis *analysis, Standing best, Standing worst)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(guint));
    const int fastest = analysis->assessment->fastest;
    for (guint cell = 0; fastest != NO_INDEX && cell < analysis->workload->cell_count; cell++) {
        if ((int)cell == fastest || analysis_outcome(analysis, cell)->status != STATUS_OK)
            continue;
        const Standing standing = standing_of(analysis, (guint)fastest, cell);
        if (standing >= best && standing <= worst)
            g_array_append_val(cells, cell);
    }
    return cells;
}

GArray *analysis_cells_standing(const Analysis *analysis, Standing standing)
{
    return cells_between(analysis, standing, standing);
}

GArray *analysis_ties(const Analysis *analysis)
{
    return cells_between(analysis, STANDING_SAME, STANDING_UNSETTLED);
}

const Comparison *analysis_lead(const Analysis *analysis)
{
    if (analysis->subject)
        return analysis->subject;
    if (analysis->baseline_loss && analysis->regressions->len == 0)
        return analysis->baseline_loss;
    const GPtrArray *in_order[] = {analysis->regressions, analysis->lucky_losses, analysis->gains};
    for (gsize i = 0; i < G_N_ELEMENTS(in_order); i++)
        if (in_order[i]->len)
            return ((const Finding *)in_order[i]->pdata[0])->strongest;
    return NULL;
}

static void add_to_focus(const Analysis *analysis, GArray *cells, guint cell)
{
    enum { MOST_CELLS = 4 };
    const guint *twins = analysis->assessment->twins;
    for (guint i = 0; i < cells->len; i++)
        if (twins[g_array_index(cells, guint, i)] == twins[cell])
            return;
    if (cells->len < MOST_CELLS && analysis_outcome(analysis, cell)->status == STATUS_OK)
        g_array_append_val(cells, cell);
}

GArray *analysis_focus(const Analysis *analysis)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(guint));
    const Comparison *lead = analysis_lead(analysis);
    for (guint i = 0; lead && i < (analysis->subject ? 1 : MAX(analysis->regressions->len, 1));
         i++) {
        const Comparison *comparison =
            i ? ((const Finding *)analysis->regressions->pdata[i])->strongest : lead;
        add_to_focus(analysis, cells, comparison->pair.base);
        add_to_focus(analysis, cells, comparison->pair.cell);
    }
    for (guint cell = 0; !lead && cell < analysis->workload->cell_count; cell++)
        add_to_focus(analysis, cells, cell);
    return cells;
}
