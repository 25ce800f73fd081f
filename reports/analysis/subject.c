#include "reports/analysis/subject.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/selector.h"
#include "matrix/stats/layout.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

// For two cells that the run did not set against each other.
static Comparison compare_unplanned(const Assessment *assessment, guint base, guint cell)
{
    Comparison comparison = {
        .pair = {base, cell, grid_differing_axis(assessment->results->grid, base, cell), FALSE},
        .method = assessment->twins[base] == assessment->twins[cell] ? METHOD_IDENTICAL
                                                                     : assessment->method,
        .judgement = assessment_judge(assessment, base, cell)};
    if (verdict_is_change(comparison.judgement.verdict) &&
        fabs(comparison.judgement.ratio - 1) < LARGEST_LUCK)
        comparison.layout = (Layout){.state = LAYOUT_IMPOSSIBLE,
                                     .problem = "the run did not set these two against each other"};
    return comparison;
}

gboolean subject_compare(const Assessment *assessment, guint base, guint cell, Comparison *subject)
{
    if (MAX(base, cell) >= assessment->workload->cell_count ||
        !assessment_works(assessment, base) || !assessment_works(assessment, cell))
        return FALSE;
    const Comparison *planned = assessment_find(assessment, base, cell);
    *subject = planned ? *planned : compare_unplanned(assessment, base, cell);
    return !isnan(subject->judgement.low);
}

// The options that would choose its loss against the baseline.
static char *suggest_pair(const Analysis *analysis)
{
    const Pair pair = analysis->baseline_loss->pair;
    return words_join((const char *[]){"--pair", analysis_cell_id(analysis, pair.base),
                                       analysis_cell_id(analysis, pair.cell),
                                       analysis->results->workloads->len > 1 ? "--workload" : NULL,
                                       analysis_name(analysis), NULL});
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
    g_autofree char *options = NULL;
    pointers_for_each (const WorkloadResults, each, results->workloads) {
        if (workload && strcmp(each->record.name, workload) != 0)
            continue;
        g_autoptr(Analysis) analysis = analysis_new(results, each_index);
        if (!options && analysis->baseline_loss)
            options = suggest_pair(analysis);
        Comparison subject =
            analysis->regressions->len ? *analysis_lead(analysis) : (Comparison){0};
        const gboolean has_subject =
            base_text ? subject_compare(analysis->assessment, (guint)base, (guint)cell, &subject)
                      : analysis->regressions->len > 0;
        if (!has_subject || (worst && subject.judgement.low <= worst->subject->judgement.low))
            continue;
        analysis->subject = g_memdup2(&subject, sizeof subject);
        g_clear_pointer(&worst, analysis_free);
        worst = g_steal_pointer(&analysis);
    }
    if (!worst && base_text)
        fail_input(
            error,
            "--pair: those two cells were not measured together; one of them may have failed");
    else if (!worst && options)
        fail_input(error,
                   "the results show no regression between neighbours, but a loss against the "
                   "baseline; for that, add: %s",
                   options);
    else if (!worst)
        fail_input(error, "the results show no regression; choose two cells with --pair BASE CELL");
    return worst;
}
