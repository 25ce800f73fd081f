#include "reports/analysis/choice.h"

#include "matrix/diagnosis/builds.h"
#include "matrix/each.h"
#include "matrix/words.h"

#include <math.h>

Recommendation *choice_recommend(const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) assessments = g_ptr_array_new();
    pointers_for_each (const Analysis, analysis, analyses)
        g_ptr_array_add(assessments, analysis->assessment);
    return recommendation_new(((const Analysis *)analyses->pdata[0])->results, assessments);
}

static const WorkloadResults *workload_at(const Recommendation *recommendation, guint index)
{
    return ((const Assessment *)recommendation->overall.assessments->pdata[index])->workload;
}

char *choice_command(const Recommendation *recommendation, gboolean with_our_flags)
{
    const Recipe *first = &workload_at(recommendation, 0)->cells[recommendation->cell].recipe;
    if (first->prebuilt || !first->compiler)
        return NULL;
    g_auto(GStrv) flags = recipe_typed_flags(first);
    g_auto(GStrv) words = g_strdupv(first->compiler);
    for (char **flag = flags; *flag; flag++) {
        gboolean common = with_our_flags || !recipe_flag_is_ours(*flag);
        for (guint i = 1; i < recommendation->overall.assessments->len && common; i++) {
            g_auto(GStrv) others = recipe_typed_flags(
                &workload_at(recommendation, i)->cells[recommendation->cell].recipe);
            common = g_strv_contains(WORDS(others), *flag);
        }
        if (common)
            words_append(&words, *flag);
    }
    return words_join(WORDS(words));
}

GPtrArray *choice_trained_on_measured(const Recommendation *recommendation)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < recommendation->overall.assessments->len; i++) {
        const WorkloadResults *workload = workload_at(recommendation, i);
        if (cell_is_trained_on_run(workload, recommendation->cell))
            g_ptr_array_add(names, (gpointer)workload->record.name);
    }
    return names;
}

gboolean choice_is_offered(const Results *results)
{
    return results->grid->cells->len > (results->workloads->len > 1 ? 1 : 2);
}

gboolean comparison_spans_families(const Analysis *analysis, const Comparison *comparison)
{
    const CellResults *cells = analysis->workload->cells;
    return choice_is_offered(analysis->results) &&
           !builds_share_family(&cells[comparison->pair.base], &cells[comparison->pair.cell]);
}

// The same loss may also be seen within one compiler, and is then that compiler's own.
gboolean finding_spans_families(const Analysis *analysis, const Finding *finding)
{
    gboolean between = comparison_spans_families(analysis, finding->strongest);
    pointers_for_each (const Comparison, echo, finding->echoes)
        between &= comparison_spans_families(analysis, echo);
    pointers_for_each (const Finding, overlap, finding->overlaps)
        between &= comparison_spans_families(analysis, overlap->strongest);
    return between;
}

const Finding *choice_real_regression(const Analysis *analysis)
{
    for (guint i = 0; i < analysis->regressions->len; i++)
        if (!finding_spans_families(analysis, analysis->regressions->pdata[i]))
            return analysis->regressions->pdata[i];
    return NULL;
}

static double mean_of(const Recommendation *recommendation, guint cell, gboolean of_text)
{
    const GPtrArray *assessments = recommendation->overall.assessments;
    double sum = 0;
    pointers_for_each (const Assessment, assessment, assessments) {
        const Outcome *outcome = &assessment->workload->cells[cell].outcome;
        sum += log(of_text ? outcome->text_bytes : outcome->compile_seconds);
    }
    return exp(sum / assessments->len);
}

double cost_compile_seconds(const Recommendation *recommendation, guint cell)
{
    return mean_of(recommendation, cell, FALSE);
}

double cost_text_bytes(const Recommendation *recommendation, guint cell)
{
    return mean_of(recommendation, cell, TRUE);
}

static gboolean has_cell(const GArray *cells, guint cell)
{
    for (guint i = 0; i < cells->len; i++)
        if (g_array_index(cells, guint, i) == cell)
            return TRUE;
    return FALSE;
}

// Every cell has been judged against the recommended one. Others meet through the baseline.
static gboolean beats(const Recommendation *recommendation, const Offer *other, const Offer *offer)
{
    const double threshold = recommendation->overall.threshold;
    const gboolean direct = other->cell == recommendation->cell && other != offer,
                   same = direct && has_cell(recommendation->same, offer->cell);
    const gboolean faster = direct ? !same && !has_cell(recommendation->unsettled, offer->cell)
                                   : other->gain.high < offer->gain.low &&
                                         other->gain.ratio * (1 + threshold) < offer->gain.ratio,
                   as_fast = same || other->gain.high <= offer->gain.low * (1 + threshold);
    const gboolean dearer = other->trainings > offer->trainings ||
                            other->compile_seconds > offer->compile_seconds * CLEARLY_DEARER,
                   cheaper = other->trainings < offer->trainings ||
                             other->compile_seconds * CLEARLY_DEARER < offer->compile_seconds;
    return !dearer && (faster || (as_fast && cheaper));
}

GArray *costs_offers(const Recommendation *recommendation)
{
    GArray *offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    for (guint i = 0; i < recommendation->ranking->len; i++) {
        const guint cell = g_array_index(recommendation->ranking, guint, i);
        const Offer offer = {
            cell, recommendation_trainings(recommendation, cell),
            overall_judge(&recommendation->overall, recommendation->baseline, cell),
            cost_compile_seconds(recommendation, cell), TRUE};
        if (isfinite(offer.gain.ratio) && offer.compile_seconds > 0)
            g_array_append_val(offers, offer);
    }
    array_for_each (Offer, offer, offers)
        for (guint j = 0; j < offers->len && offer->unbeaten; j++)
            offer->unbeaten = !beats(recommendation, &g_array_index(offers, Offer, j), offer);
    return offers;
}
