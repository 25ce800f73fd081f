#include "reports/analysis/choice.h"

#include "matrix/diagnosis/builds.h"
#include "matrix/words.h"

Recommendation *choice_recommend(const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) assessments = g_ptr_array_new();
    for (guint i = 0; i < analyses->len; i++)
        g_ptr_array_add(assessments, ((const Analysis *)analyses->pdata[i])->assessment);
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

gboolean comparison_is_rivalry(const Analysis *analysis, const Comparison *comparison)
{
    const CellResults *cells = analysis->workload->cells;
    return choice_is_offered(analysis->results) &&
           !builds_share_family(&cells[comparison->pair.base], &cells[comparison->pair.cell]);
}

// The same loss may also be seen within one compiler, and is then that compiler's own.
gboolean finding_is_rivalry(const Analysis *analysis, const Finding *finding)
{
    gboolean between = comparison_is_rivalry(analysis, finding->strongest);
    pointers_for_each (const Comparison, echo, finding->echoes)
        between &= comparison_is_rivalry(analysis, echo);
    pointers_for_each (const Finding, overlap, finding->overlaps)
        between &= comparison_is_rivalry(analysis, overlap->strongest);
    return between;
}

const Finding *choice_real_regression(const Analysis *analysis)
{
    for (guint i = 0; i < analysis->regressions->len; i++)
        if (!finding_is_rivalry(analysis, analysis->regressions->pdata[i]))
            return analysis->regressions->pdata[i];
    return NULL;
}
