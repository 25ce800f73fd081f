#include "reports/analysis/suite.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/stats/overall.h"
#include "matrix/stats/sharing.h"
#include "reports/analysis/choice.h"

#include <math.h>

// A quick look leaves most comparisons open. Only those that lean towards a loss are news.
static const Comparison *find_suspect(const Analysis *analysis)
{
    const Comparison *suspect = NULL;
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
        if (comparison_may_be_loss(analysis, comparison) &&
            comparison_may_have_lost(analysis->assessment, comparison) &&
            (!suspect || comparison->judgement.ratio > suspect->judgement.ratio))
            suspect = comparison;
    return suspect;
}

gboolean suite_has_news(const Analysis *analysis, News news)
{
    if (analysis->workload->record.lost)
        return news == NEWS_LOST;
    const Finding *finding = choice_real_regression(analysis);
    const Comparison *loss = analysis->baseline_loss;
    const gboolean failed = analysis->unknowns.failed > 0;
    const gboolean unconfirmed = finding && comparison_may_be_luck(analysis, finding->strongest);
    const gboolean slower = !finding && loss && !comparison_spans_families(analysis, loss);
    gboolean changed = FALSE;
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
        changed |= verdict_is_change(comparison->judgement.verdict);
    const gboolean has[] = {[NEWS_FAILED] = failed,
                            [NEWS_REGRESSION] = finding && !unconfirmed,
                            [NEWS_UNCONFIRMED] = unconfirmed,
                            [NEWS_SLOWER] = slower,
                            [NEWS_OPEN] = !failed && !finding && !slower &&
                                          (analysis->unknowns.has_gaps || find_suspect(analysis)),
                            [NEWS_CHANGED] = changed,
                            [NEWS_NONE] = TRUE};
    return has[news];
}

News suite_news(const Analysis *analysis)
{
    News news = 0;
    while (!suite_has_news(analysis, news))
        news++;
    return news;
}

double suite_change(const Analysis *analysis)
{
    const News news = suite_news(analysis);
    if (news == NEWS_FAILED || news == NEWS_LOST)
        return INFINITY;
    const Comparison *chief = news == NEWS_OPEN ? find_suspect(analysis) : analysis_lead(analysis);
    if (!chief && analysis->assessment->comparisons->len)
        chief = assessment_comparison(analysis->assessment, 0);
    return chief && !isnan(chief->judgement.ratio) ? chief->judgement.ratio : 1;
}

POINTER_SORT_KEY(largest_first, Analysis, fabs(log(suite_change(item))), FALLING)
POINTER_SORT_KEY(gravest_first, Analysis, suite_news(item), RISING)

GPtrArray *suite_sorted(const GPtrArray *analyses)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)analyses, NULL, NULL);
    g_ptr_array_sort(sorted, largest_first);
    g_ptr_array_sort(sorted, gravest_first);
    return sorted;
}

POINTER_SORT_KEY(compare_workloads, Analysis, analysis_worst_loss(item), FALLING)

static GPtrArray *group_for(GPtrArray *groups, const char *cpu)
{
    pointers_for_each (GPtrArray, group, groups)
        if (g_strcmp0(analyses_results(group)->run.cpu, cpu) == 0)
            return group;
    g_ptr_array_add(groups, g_ptr_array_new());
    return groups->pdata[groups->len - 1];
}

GPtrArray *suite_groups(const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)analyses, NULL, NULL);
    g_ptr_array_sort(sorted, compare_workloads);
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    pointers_for_each (Analysis, analysis, sorted)
        if (!analysis->workload->record.lost)
            g_ptr_array_add(group_for(groups, analysis->results->run.cpu), analysis);
    return groups;
}

const Comparison *suite_comparison(const Analysis *analysis, guint cell)
{
    const int baseline = analysis->results->run.baseline;
    // A ratio to a count of nothing is only nominal.
    if (analysis->assessment->baseline != baseline || analysis->baseline_value == 0)
        return NULL;
    const Comparison *comparison = assessment_find(analysis->assessment, (guint)baseline, cell);
    return comparison && isfinite(comparison->judgement.ratio) ? comparison : NULL;
}

gboolean suite_counts_in_mean(const Analysis *analysis, guint cell)
{
    const Comparison *comparison = suite_comparison(analysis, cell);
    return comparison && (!judgement_is_vague(&comparison->judgement) ||
                          comparison->judgement.estimate.count >= QUICK_LOOK_ROUNDS);
}

static int compare_cells(gconstpointer a, gconstpointer b, gpointer losses)
{
    return ORDER(((double *)losses)[*(const guint *)b], ((double *)losses)[*(const guint *)a]);
}

GArray *suite_cells(const GPtrArray *analyses)
{
    const Results *results = analyses_results(analyses);
    g_autofree double *losses = g_new0(double, results->grid->cells->len);
    pointers_for_each (const Analysis, analysis, analyses) {
        const Assessment *assessment = analysis->assessment;
        array_for_each (const Comparison, comparison, assessment->comparisons) {
            double *loss = &losses[comparison->pair.cell];
            if (comparison_is_loss(comparison))
                *loss = fmax(*loss, comparison->judgement.low);
        }
    }
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint cell = 0; cell < results->grid->cells->len; cell++)
        if ((int)cell != results->run.baseline)
            g_array_append_val(cells, cell);
    g_array_sort_with_data(cells, compare_cells, losses);
    return cells;
}

Mean suite_mean(const GPtrArray *group, guint cell)
{
    const RunRecord *run = &analyses_results(group)->run;
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    pointers_for_each (const Analysis, analysis, group)
        if (suite_counts_in_mean(analysis, cell))
            g_ptr_array_add(counted, analysis->assessment);
    if (counted->len == 0)
        return (Mean){{.ratio = NAN, .low = NAN, .high = NAN}, 0};
    const Overall overall = {.assessments = counted, .threshold = run->threshold_percent / 100};
    return (Mean){overall_judge(&overall, (guint)run->baseline, cell), counted->len};
}
