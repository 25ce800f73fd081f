#include "matrix/stats/assessment.h"

#include "matrix/stats/fit.h"
#include "matrix/stats/fixed_time.h"
#include "matrix/stats/layout.h"
#include "matrix/stats/soundness.h"

static guint count_races(const Assessment *assessment)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        const Pair *pair = &assessment_comparison(assessment, i)->pair;
        const gsize a = assessment->twins[pair->base], b = assessment->twins[pair->cell];
        if (a != b)
            g_hash_table_add(
                seen, GSIZE_TO_POINTER(MAX(a, b) * assessment->workload->cell_count + MIN(a, b)));
    }
    return g_hash_table_size(seen);
}

static void list_comparisons(Assessment *assessment)
{
    g_autoptr(GArray) pairs = grid_pairs(assessment->results->grid, (guint)assessment->baseline);
    for (guint i = 0; i < pairs->len; i++) {
        const Comparison comparison = {.pair = g_array_index(pairs, Pair, i)};
        if (assessment_works(assessment, comparison.pair.base) &&
            assessment_works(assessment, comparison.pair.cell))
            g_array_append_val(assessment->comparisons, comparison);
    }
}

static void judge_all(Assessment *assessment)
{
    assessment->method = assessment->solo.cause == SOLO_NOT ? METHOD_LOCKSTEP : METHOD_SOLO;
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        Comparison *comparison = assessment_comparison(assessment, i);
        const Pair pair = comparison->pair;
        const gboolean twins = assessment->twins[pair.base] == assessment->twins[pair.cell];
        *comparison = (Comparison){.pair = pair,
                                   .method = twins ? METHOD_IDENTICAL : assessment->method,
                                   .judgement = assessment_judge(assessment, pair.base, pair.cell)};
    }
}

static void assess(Assessment *assessment)
{
    assessment->fixed_time = fixed_time_find(assessment);
    assessment->solo = soundness_of_workload(assessment);
    judge_all(assessment);
    if (assessment->method == METHOD_LOCKSTEP) {
        const SoloReason reason = soundness_cross_check(assessment);
        if (reason.cause != SOLO_NOT && assessment->results->run.method == METHOD_AUTO) {
            assessment->solo = reason;
            judge_all(assessment);
        }
    }
    fit_cells(assessment);
    layout_assess(assessment);
}

Assessment *assessment_new(const Results *results, guint workload)
{
    Assessment *assessment = g_new0(Assessment, 1);
    assessment->results = results;
    assessment->place = workload;
    assessment->workload = results->workloads->pdata[workload];
    assessment->metric = results_metric(results, workload);
    assessment->baseline =
        workload_results_baseline(assessment->workload, (guint)results->run.baseline);
    assessment->twins = workload_results_twins(assessment->workload);
    assessment->comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    assessment->relative = g_new0(double, assessment->workload->cell_count);
    if (assessment->baseline != NO_INDEX)
        list_comparisons(assessment);
    assessment->races = count_races(assessment);
    assessment->judge = assessment_new_judge(assessment, assessment->races,
                                             results->run.rounds ? LOOKS_ONE : LOOKS_EVERY_ROUND);
    assess(assessment);
    return assessment;
}

void assessment_free(Assessment *assessment)
{
    judge_free(assessment->judge);
    g_array_unref(assessment->comparisons);
    g_free(assessment->relative);
    g_free(assessment->twins);
    g_free(assessment);
}
