#include "matrix/stats/assessment.h"

#include "matrix/each.h"
#include "matrix/stats/fixed_time.h"
#include "matrix/stats/layout.h"
#include "matrix/stats/soundness.h"

#include <math.h>

enum { MAX_SWEEPS = 200 };
#define SETTLED_STEP 1e-5

typedef struct {
    guint base, cell; // twins resolved
    double log_ratio, weight;
} Link;

static guint count_races(const Assessment *assessment)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        const gsize a = assessment->twins[comparison->pair.base],
                    b = assessment->twins[comparison->pair.cell];
        if (a != b)
            g_hash_table_add(
                seen, GSIZE_TO_POINTER(MAX(a, b) * assessment->workload->cell_count + MIN(a, b)));
    }
    return g_hash_table_size(seen);
}

static void list_comparisons(Assessment *assessment)
{
    g_autoptr(GArray) pairs = grid_pairs(assessment->results->grid, (guint)assessment->baseline);
    array_for_each (const Pair, pair, pairs)
        if (assessment_works(assessment, pair->base) && assessment_works(assessment, pair->cell))
            g_array_append_vals(assessment->comparisons, &(Comparison){.pair = *pair}, 1);
}

static GArray *collect_links(const Assessment *assessment, double *logs)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        const Judgement *judged = &comparison->judgement;
        if (judged->estimate.count == 0)
            continue;
        const double width = isnan(judged->low) ? 1 : fmin(log(judged->high / judged->low), 1);
        const Link link = {assessment->twins[comparison->pair.base],
                           assessment->twins[comparison->pair.cell], judged->estimate.mean,
                           1 / (width * width + 1e-10)};
        g_array_append_val(links, link);
        if (comparison->pair.base == (guint)assessment->baseline)
            logs[link.cell] = link.log_ratio;
    }
    return links;
}

// One damped step of weighted least squares. Returns the largest move.
static double sweep(const GArray *links, double *logs, guint count)
{
    g_autofree double *pull = g_new0(double, count);
    g_autofree double *weight = g_new0(double, count);
    array_for_each (const Link, link, links) {
        const double misfit = link->log_ratio - (logs[link->cell] - logs[link->base]);
        if (isnan(misfit))
            continue;
        pull[link->cell] += link->weight * misfit;
        pull[link->base] -= link->weight * misfit;
        weight[link->cell] += link->weight;
        weight[link->base] += link->weight;
    }
    double largest = 0;
    for (guint cell = 0; cell < count; cell++) {
        const double move = weight[cell] > 0 ? pull[cell] / weight[cell] / 2 : 0;
        logs[cell] += move;
        largest = fmax(largest, fabs(move));
    }
    return largest;
}

// Sets `relative` and `fastest`: one figure for each cell that agrees with all of the judged ratios
// as far as they allow. Ratios to the baseline alone would not do: two neighbours may be known to
// 0.1% against each other and only to 3% against the baseline.
static void fit_cells(Assessment *assessment)
{
    const guint count = assessment->workload->cell_count;
    assessment->fastest = NO_INDEX;
    g_autofree double *logs = g_new0(double, count);
    for (guint cell = 0; cell < count; cell++)
        logs[cell] = assessment->relative[cell] = NAN;
    if (assessment->baseline == NO_INDEX)
        return;

    const guint anchor = assessment->twins[assessment->baseline];
    logs[anchor] = 0;
    g_autoptr(GArray) links = collect_links(assessment, logs);
    for (int i = 0; i < MAX_SWEEPS && sweep(links, logs, count) > SETTLED_STEP; i++)
        continue;

    assessment->fastest = assessment->baseline;
    for (guint cell = 0; cell < count; cell++)
        if (assessment->workload->cells[cell].outcome.status == STATUS_OK)
            assessment->relative[cell] = exp(logs[assessment->twins[cell]] - logs[anchor]);
    for (guint cell = 0; cell < count; cell++)
        if (assessment->relative[cell] < assessment->relative[assessment->fastest])
            assessment->fastest = (int)cell;
}

static void judge_all(Assessment *assessment)
{
    assessment->method = assessment->solo.cause == SOLO_NOT ? METHOD_LOCKSTEP : METHOD_SOLO;
    array_for_each (Comparison, comparison, assessment->comparisons) {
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
