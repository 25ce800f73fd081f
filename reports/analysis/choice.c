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
    return recommendation_new(analyses_results(analyses), assessments);
}

char *choice_command(const Recommendation *recommendation)
{
    const GPtrArray *assessments = recommendation->overall.assessments;
    const Assessment *first = assessments->pdata[0];
    const Recipe *recipe = &first->workload->cells[recommendation->cell].recipe;
    if (recipe->prebuilt || !recipe->compiler)
        return NULL;
    g_auto(GStrv) flags = recipe_typed_flags(recipe);
    g_auto(GStrv) words = g_strdupv(recipe->compiler);
    for (char **flag = flags; *flag; flag++) {
        gboolean common = TRUE;
        pointers_for_each (const Assessment, assessment, assessments) {
            g_auto(GStrv) others =
                recipe_typed_flags(&assessment->workload->cells[recommendation->cell].recipe);
            common &= g_strv_contains(WORDS(others), *flag);
        }
        if (common)
            words_append(&words, *flag);
    }
    return words_join(WORDS(words));
}

gboolean choice_is_trained_on_measured(const Recommendation *recommendation)
{
    pointers_for_each (const Assessment, assessment, recommendation->overall.assessments)
        if (cell_is_trained_on_run(assessment->workload, recommendation->cell))
            return TRUE;
    return FALSE;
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
    pointers_for_each (const Finding, overlap, finding->overlaps)
        between &= comparison_spans_families(analysis, overlap->strongest);
    return between;
}

const Finding *choice_real_regression(const Analysis *analysis)
{
    pointers_for_each (const Finding, finding, analysis->regressions)
        if (!finding_spans_families(analysis, finding))
            return finding;
    return NULL;
}

BuildCost choice_cost(const Recommendation *recommendation, guint cell)
{
    const GPtrArray *assessments = recommendation->overall.assessments;
    double log_seconds = 0, log_bytes = 0;
    pointers_for_each (const Assessment, assessment, assessments) {
        log_seconds += log(assessment->workload->cells[cell].outcome.compile_seconds);
        log_bytes += log(assessment->workload->cells[cell].outcome.text_bytes);
    }
    return (BuildCost){exp(log_seconds / assessments->len), exp(log_bytes / assessments->len)};
}

gboolean cell_list_has(const GArray *cells, guint cell)
{
    array_for_each (const guint, other, cells)
        if (*other == cell)
            return TRUE;
    return FALSE;
}

// Every cell has been judged against the recommended one. Others meet through the baseline.
static gboolean beats(const Recommendation *recommendation, const Offer *other, const Offer *offer)
{
    const double threshold = recommendation->overall.threshold;
    const gboolean direct = other->cell == recommendation->cell && other != offer,
                   same = direct && cell_list_has(recommendation->same, offer->cell);
    const gboolean faster = direct ? !same && !cell_list_has(recommendation->unsettled, offer->cell)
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
    array_for_each (const guint, cell, recommendation->ranking) {
        const Offer offer = {
            *cell, recommendation_trainings(recommendation, *cell),
            overall_judge(&recommendation->overall, recommendation->baseline, *cell),
            choice_cost(recommendation, *cell).compile_seconds, TRUE};
        if (isfinite(offer.gain.ratio) && offer.compile_seconds > 0)
            g_array_append_val(offers, offer);
    }
    array_for_each (Offer, offer, offers)
        for (guint j = 0; j < offers->len && offer->unbeaten; j++)
            offer->unbeaten = !beats(recommendation, &g_array_index(offers, Offer, j), offer);
    return offers;
}
