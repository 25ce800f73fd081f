#include "matrix/stats/layout.h"

#include "matrix/each.h"

#include <math.h>

enum { ROUNDS_TO_SETTLE = 2, ROUNDS_TO_DOUBT = 3 };

// Whether a ratio passes the threshold in the direction of the verdict.
static gboolean keeps(const Assessment *assessment, Verdict verdict, double ratio)
{
    const double threshold = assessment->results->run.threshold_percent / 100;
    return verdict == VERDICT_SLOWER ? ratio > 1 + threshold : ratio < 1 - threshold;
}

// Alignment is the same in every run, so it explains nothing that comes of a few unusual ones.
gboolean layout_could_explain(const Assessment *assessment, const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    return verdict_is_change(judged->verdict) && fabs(judged->ratio - 1) < LARGEST_LUCK &&
           !assessment->metric.runs_compiler &&
           !(judge_is_one_sided(assessment->judge, &judged->unusual) &&
             keeps(assessment, judged->verdict, exp(unusual_effect(&judged->unusual))));
}

// A loss on the threshold may never settle as built, and yet be none on average over the shifts.
static gboolean is_loss_on_threshold(const Assessment *assessment, const Comparison *comparison)
{
    return comparison_is_on_threshold(assessment, comparison) && comparison->judgement.ratio > 1 &&
           !assessment->metric.runs_compiler;
}

// Reports put neighbours, and the fastest cell against the baseline, into words.
static gboolean needs_check(const Assessment *assessment, const Comparison *comparison)
{
    const Pair *pair = &comparison->pair;
    return layout_could_explain(assessment, comparison) &&
           (pair->neighbours || (int)pair->cell == assessment->fastest);
}

const char *layout_find_problem(const Assessment *assessment, const Pair *pair)
{
    const CellResults *sides[] = {assessment_readings(assessment, pair->base),
                                  assessment_readings(assessment, pair->cell)};
    guint relinks = 0;
    gboolean moved = FALSE;
    for (gsize side = 0; side < G_N_ELEMENTS(sides); side++) {
        if (!sides[side]->outcome.compiler)
            return "programs built elsewhere cannot be relinked";
        for (guint i = 0; i < sides[side]->shifts->len; i++, relinks++) {
            const ShiftRecord *shift = &g_array_index(sides[side]->shifts, ShiftRecord, i);
            if (shift->problem)
                return shift->problem;
            moved |= shift->moved_bytes % (SHIFT_COUNT * SHIFT_STEP_BYTES) != 0;
        }
    }
    return relinks >= 2 * (SHIFT_COUNT - 1) && !moved
               ? "relinking does not move either cell's code within a cache line"
               : NULL;
}

static GArray *ratios_at(const Assessment *assessment, const Pair *pair, int shift)
{
    return series_log_ratios(assessment_readings(assessment, pair->base),
                             assessment_readings(assessment, pair->cell),
                             assessment_series(assessment, assessment->method, shift));
}

static Layout race_result(const Assessment *assessment, const Judge *judge, const Pair *pair)
{
    const double resolution =
        series_resolution(assessment_readings(assessment, pair->base),
                          assessment_series(assessment, assessment->method, AS_BUILT));
    Layout layout = {.state = LAYOUT_UNCHECKED, .min = INFINITY, .max = 0};
    Estimate shifts[SHIFT_COUNT];
    for (int shift = SHIFT_COUNT - 1; shift >= 0; shift--) {
        g_autoptr(GArray) ratios = ratios_at(assessment, pair, shift);
        if (shift == 0) {
            g_autoptr(GArray) as_built = ratios_at(assessment, pair, AS_BUILT);
            g_array_append_vals(ratios, as_built->data, MIN(as_built->len, LAYOUT_ROUNDS_AS_BUILT));
        }
        if (ratios->len == 0)
            return layout;
        shifts[shift] = values_estimate(ratios, resolution);
        layout.min = fmin(layout.min, exp(shifts[shift].mean));
        layout.max = fmax(layout.max, exp(shifts[shift].mean));
    }
    layout.average = judge_decide(judge, estimates_average(shifts, SHIFT_COUNT));
    layout.min = fmin(layout.min, layout.average.ratio);
    layout.max = fmax(layout.max, layout.average.ratio);
    layout.state = LAYOUT_UNDECIDED;
    return layout;
}

static Layout assess_one(const Assessment *assessment, const Judge *judge,
                         const Comparison *comparison)
{
    const char *problem = assessment->results->run.check_layout
                              ? layout_find_problem(assessment, &comparison->pair)
                              : "it was turned off";
    if (problem)
        return (Layout){.state = LAYOUT_IMPOSSIBLE, .problem = problem};
    Layout layout = race_result(assessment, judge, &comparison->pair);
    if (layout.state == LAYOUT_UNCHECKED)
        return layout;
    const Verdict verdict = comparison->judgement.verdict;
    const Judgement *average = &layout.average;
    const double farthest = verdict == VERDICT_SLOWER ? average->high : average->low;
    layout.at_every_shift =
        keeps(assessment, verdict, layout.min) && keeps(assessment, verdict, layout.max);
    if (average->verdict == verdict)
        layout.state = LAYOUT_SURVIVES;
    else if (!isnan(farthest) && !keeps(assessment, verdict, farthest))
        layout.state = LAYOUT_EXPLAINS;
    else
        layout.casts_doubt = average->estimate.count >= ROUNDS_TO_DOUBT &&
                             !keeps(assessment, verdict, average->ratio);
    return layout;
}

// No report waits for this check, so until it is raced it counts as not needed.
static Layout assess_open(const Assessment *assessment, const Judge *judge, const Pair *pair)
{
    if (!assessment->results->run.check_layout || layout_find_problem(assessment, pair))
        return (Layout){.state = LAYOUT_NOT_NEEDED};
    Layout layout = race_result(assessment, judge, pair);
    if (layout.state == LAYOUT_UNCHECKED)
        layout.state = LAYOUT_NOT_NEEDED;
    layout.could_settle = TRUE;
    return layout;
}

// One loss against the baseline that stands is enough for a headline and for the gate. So this
// gives the largest that is unchecked, and NULL once any other stands.
static Comparison *next_baseline_loss(const Assessment *assessment)
{
    Comparison *largest = NULL;
    array_for_each (Comparison, comparison, assessment->comparisons) {
        if ((int)comparison->pair.base != assessment->baseline || !comparison_is_loss(comparison))
            continue;
        if (comparison->layout.state != LAYOUT_NOT_NEEDED ||
            !layout_could_explain(assessment, comparison))
            return NULL;
        if (!largest || comparison->judgement.ratio > largest->judgement.ratio)
            largest = comparison;
    }
    return largest;
}

void layout_assess(Assessment *assessment)
{
    guint needed = 0;
    array_for_each (const Comparison, comparison, assessment->comparisons)
        if (layout_could_explain(assessment, comparison) ||
            is_loss_on_threshold(assessment, comparison))
            needed++;
    g_autoptr(Judge) judge =
        assessment_new_judge(assessment, MIN(needed, assessment->races), LOOKS_AT_SHIFTS);
    array_for_each (Comparison, comparison, assessment->comparisons)
        if (needs_check(assessment, comparison))
            comparison->layout = assess_one(assessment, judge, comparison);
        else if (is_loss_on_threshold(assessment, comparison))
            comparison->layout = assess_open(assessment, judge, &comparison->pair);
    for (Comparison *loss; (loss = next_baseline_loss(assessment));)
        loss->layout = assess_one(assessment, judge, loss);
}

gboolean layout_is_settled(const Comparison *comparison)
{
    const Layout *layout = &comparison->layout;
    if (layout->state == LAYOUT_SURVIVES || layout->state == LAYOUT_EXPLAINS)
        return layout->average.estimate.count >= ROUNDS_TO_SETTLE;
    return layout->state == LAYOUT_NOT_NEEDED || layout->state == LAYOUT_IMPOSSIBLE;
}
