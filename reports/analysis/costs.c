#include "reports/analysis/costs.h"

#include "matrix/each.h"

#include <math.h>

static double mean_of(const Recommendation *recommendation, guint cell, gboolean of_text)
{
    const GPtrArray *assessments = recommendation->overall.assessments;
    double sum = 0;
    for (guint i = 0; i < assessments->len; i++) {
        const Outcome *outcome =
            &((const Assessment *)assessments->pdata[i])->workload->cells[cell].outcome;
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
