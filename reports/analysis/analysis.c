#include "reports/analysis/analysis.h"

#include "matrix/each.h"
#include "matrix/stats/layout.h"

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

double analysis_of_baseline(const Analysis *analysis, Quantity quantity)
{
    const int baseline = analysis->assessment->baseline;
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

gboolean comparison_may_be_loss(const Analysis *analysis, const Comparison *comparison)
{
    if (comparison->judgement.verdict == VERDICT_INCONCLUSIVE)
        return comparison_is_open_loss(analysis->assessment, comparison);
    return comparison_showing(comparison) == SHOWS_DOUBT &&
           !(comparison->judgement.high <= 1 + analysis->results->run.threshold_percent / 100);
}

static Unknowns find_unknowns(const Analysis *analysis)
{
    const Assessment *assessment = analysis->assessment;
    Unknowns unknowns = {0};
    g_autofree gboolean *has_neighbour = g_new0(gboolean, analysis->workload->cell_count);
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        has_neighbour[comparison->pair.base] |= comparison->pair.neighbours;
        has_neighbour[comparison->pair.cell] |= comparison->pair.neighbours;
        unknowns.open += comparison_showing(comparison) == SHOWS_DOUBT;
        if (comparison_may_be_loss(analysis, comparison) &&
            (!unknowns.riskiest ||
             comparison->judgement.ratio > fmax(unknowns.riskiest->judgement.ratio, 0)))
            unknowns.riskiest = comparison;
    }
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
        const Status status = analysis_outcome(analysis, cell)->status;
        if (status_is_failure(status))
            unknowns.failed++;
        else if (status != STATUS_OK)
            unknowns.unmeasured++;
        else if (!has_neighbour[cell] && (int)cell != assessment->baseline)
            unknowns.isolated++;
    }
    unknowns.has_gaps = unknowns.failed || unknowns.unmeasured || unknowns.isolated ||
                        assessment->fixed_time != NO_INDEX || assessment->comparisons->len == 0;
    unknowns.may_hide_loss =
        unknowns.has_gaps || unknowns.riskiest || !analysis->results->run.finished;
    return unknowns;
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
    const Quantity judged =
        analysis->metric->source == SOURCE_CLOCK ? analysis->time : QUANTITY_COUNT;
    analysis->baseline_value = analysis_of_baseline(analysis, judged) * unusual_factor(analysis);
    analysis->baseline_loss = find_baseline_loss(analysis);
    analysis->unknowns = find_unknowns(analysis);
    analysis->diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    findings_merge_overlaps(analysis->regressions, analysis->assessment, analysis->diagnoses);
    return analysis;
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

const Results *analyses_results(const GPtrArray *analyses)
{
    return ((const Analysis *)analyses->pdata[0])->results;
}

const char *analysis_name(const Analysis *analysis)
{
    return analysis->workload->record.name;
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

PerfStat analysis_counters(const Analysis *analysis, guint cell)
{
    const GArray *counts = assessment_readings(analysis->assessment, cell)->counts;
    // The check run, of heat 0, is watched, which adds switches. It counts only if there is no
    // other.
    const gboolean has_solo = counts->len && g_array_index(counts, Count, counts->len - 1).heat > 0;
    const PerfStat stat = {figures_new(), figures_new(), figures_new(), FALSE};
    array_for_each (const EventRecord, event, analysis->results->events) {
        g_autoptr(GArray) values = values_new();
        g_autoptr(GArray) shares = values_new();
        array_for_each (const Count, count, counts) {
            if (count->event != (int)event_index || (count->heat == 0 && has_solo) ||
                !assessment_works(analysis->assessment, cell))
                continue;
            const double value = count_scaled(count),
                         share = (double)count->running_ns / (double)MAX(count->enabled_ns, 1);
            g_array_append_val(values, value);
            g_array_append_val(shares, share);
        }
        figures_add(stat.counts, event->name, values_median(values));
        figures_add(stat.running, event->name, values_median(shares));
    }
    return stat;
}

const Comparison *analysis_against_baseline(const Analysis *analysis, guint cell)
{
    return assessment_find(analysis->assessment, (guint)analysis->assessment->baseline, cell);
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

gboolean analysis_ratio_fits(const Analysis *analysis, const Comparison *comparison)
{
    const double judged = comparison->judgement.estimate.mean;
    const double fitted = log(analysis->assessment->relative[comparison->pair.cell]);
    // Figures have three digits, and large ratios two.
    return !(fabs(fitted - judged) > 0.005 + 0.02 * fabs(judged));
}

// Inconclusive for a cell that may be slower than the fastest. Alignment luck counts as the same.
static Verdict against_fastest(const Analysis *analysis, guint fastest, guint cell)
{
    const Assessment *assessment = analysis->assessment;
    const Comparison *planned = assessment_find(assessment, fastest, cell);
    planned = planned ? planned : assessment_find(assessment, cell, fastest);
    if (planned && planned->layout.state == LAYOUT_EXPLAINS)
        return VERDICT_SAME;
    const Verdict verdict = assessment_judge(assessment, fastest, cell).verdict;
    if (verdict != VERDICT_INCONCLUSIVE)
        return verdict == VERDICT_FASTER ? VERDICT_INCONCLUSIVE : verdict;
    // In a large matrix the two may have shared few heats, or none, but both met the baseline.
    const Comparison *best = analysis_against_baseline(analysis, fastest);
    const Comparison *other = analysis_against_baseline(analysis, cell);
    const double best_high = best ? best->judgement.high : 1;
    const double other_low = other ? other->judgement.low : 1;
    return other_low > best_high ? VERDICT_SLOWER : VERDICT_INCONCLUSIVE;
}

GArray *analysis_ties(const Analysis *analysis, gboolean only_unsettled)
{
    GArray *cells = cell_list_new();
    const int fastest = analysis->assessment->fastest;
    for (guint cell = 0; fastest != NO_INDEX && cell < analysis->workload->cell_count; cell++) {
        if ((int)cell == fastest || !assessment_works(analysis->assessment, cell))
            continue;
        const Verdict verdict = against_fastest(analysis, (guint)fastest, cell);
        if (verdict == VERDICT_INCONCLUSIVE || (verdict == VERDICT_SAME && !only_unsettled))
            g_array_append_val(cells, cell);
    }
    return cells;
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

double analysis_worst_loss(const Analysis *analysis)
{
    return analysis->regressions->len || analysis->baseline_loss
               ? analysis_lead(analysis)->judgement.low
               : 0;
}

static void add_to_focus(const Analysis *analysis, GArray *cells, guint cell)
{
    enum { MOST_CELLS = 2 };
    const guint *twins = analysis->assessment->twins;
    array_for_each (const guint, other, cells)
        if (twins[*other] == twins[cell])
            return;
    if (cells->len < MOST_CELLS && analysis_outcome(analysis, cell)->status == STATUS_OK)
        g_array_append_val(cells, cell);
}

GArray *analysis_focus(const Analysis *analysis)
{
    GArray *cells = cell_list_new();
    const Comparison *lead = analysis_lead(analysis);
    if (lead) {
        add_to_focus(analysis, cells, lead->pair.base);
        add_to_focus(analysis, cells, lead->pair.cell);
    }
    for (guint cell = 0; !lead && cell < analysis->workload->cell_count; cell++)
        add_to_focus(analysis, cells, cell);
    return cells;
}
