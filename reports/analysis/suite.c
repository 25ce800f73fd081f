#include "reports/analysis/suite.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/stats/overall.h"

#include <math.h>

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
    return comparison && !judgement_is_vague(&comparison->judgement);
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
