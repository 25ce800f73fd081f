#include "reports/analysis/subject.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/selector.h"
#include "matrix/stats/layout.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

static gboolean take_pair(Analysis *analysis, guint base, guint cell, Comparison *subject)
{
    const Assessment *assessment = analysis->assessment;
    const Comparison *planned = assessment_find(assessment, base, cell);
    if (analysis_outcome(analysis, base)->status != STATUS_OK ||
        analysis_outcome(analysis, cell)->status != STATUS_OK)
        return FALSE;
    *subject = planned
                   ? *planned
                   : (Comparison){.pair = {base, cell,
                                           grid_differing_axis(analysis->results->grid, base, cell),
                                           FALSE},
                                  .method = assessment->twins[base] == assessment->twins[cell]
                                                ? METHOD_IDENTICAL
                                                : assessment->method,
                                  .judgement = assessment_judge(assessment, base, cell)};
    if (!planned && verdict_is_change(subject->judgement.verdict) &&
        fabs(subject->judgement.ratio - 1) < LARGEST_LUCK)
        subject->layout = (Layout){.state = LAYOUT_IMPOSSIBLE,
                                   .problem = "the run did not set these two against each other"};
    return !isnan(subject->judgement.low);
}

static gboolean take_worst(Analysis *analysis, Comparison *subject)
{
    if (analysis->regressions->len)
        *subject = *((const Finding *)analysis->regressions->pdata[0])->strongest;
    return analysis->regressions->len > 0;
}

gboolean subject_check_workload(const Results *results, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        g_ptr_array_add(names, (gpointer)workload->record.name);
    g_ptr_array_add(names, NULL);
    g_autofree char *advice = name ? word_suggest(name, WORDS(names->pdata)) : NULL;
    return !name || g_strv_contains(WORDS(names->pdata), name) ||
           fail_input(error, "there is no workload '%s'; %s", name, advice);
}

static void explain_no_regression(const Results *results, const char *workload, GError **error)
{
    for (guint i = 0; i < results->workloads->len; i++) {
        g_autoptr(Analysis) analysis = analysis_new(results, i);
        const Comparison *loss = analysis->baseline_loss;
        const char *name = analysis->workload->record.name;
        if (!loss || (workload && strcmp(name, workload) != 0))
            continue;
        g_autofree char *options = words_join(
            (const char *[]){"--pair", analysis_cell_id(analysis, loss->pair.base),
                             analysis_cell_id(analysis, loss->pair.cell),
                             results->workloads->len > 1 ? "--workload" : NULL, name, NULL});
        fail_input(error,
                   "the results show no regression between neighbours, but a loss against "
                   "the baseline; for that, add: %s",
                   options);
        return;
    }
    fail_input(error, "the results show no regression; choose two cells with --pair BASE CELL");
}

Analysis *subject_choose(const Results *results, const char *workload, const char *base_text,
                         const char *cell_text, GError **error)
{
    const int base = base_text ? selector_find_cell(results->grid, base_text, "--pair", error) : 0;
    const int cell = base_text && base != NO_INDEX
                         ? selector_find_cell(results->grid, cell_text, "--pair", error)
                         : 0;
    if (base == NO_INDEX || cell == NO_INDEX || !subject_check_workload(results, workload, error))
        return NULL;
    if (base_text && base == cell && !fail_input(error, "--pair names one cell twice"))
        return NULL;

    Analysis *worst = NULL;
    for (guint i = 0; i < results->workloads->len; i++) {
        g_autoptr(Analysis) analysis = analysis_new(results, i);
        Comparison subject;
        if ((workload && strcmp(analysis->workload->record.name, workload) != 0) ||
            !(base_text ? take_pair(analysis, (guint)base, (guint)cell, &subject)
                        : take_worst(analysis, &subject)) ||
            (worst && subject.judgement.low <= worst->subject->judgement.low))
            continue;
        analysis->subject = g_memdup2(&subject, sizeof subject);
        g_clear_pointer(&worst, analysis_free);
        worst = g_steal_pointer(&analysis);
    }
    if (!worst && base_text)
        fail_input(
            error,
            "--pair: those two cells were not measured together; one of them may have failed");
    else if (!worst)
        explain_no_regression(results, workload, error);
    return worst;
}
