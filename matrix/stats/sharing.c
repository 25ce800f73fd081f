#include "matrix/stats/sharing.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/stats/assessment.h"

#include <math.h>

// A gain is sure of so many rounds, while its interval is too wide to show it.
enum { ROUNDS_FOR_OWN_GAIN = 32, ROUNDS_FOR_MEAN_GAIN = 11 };

// One workload, over all of its metrics. Ratios are on a log scale.
typedef struct {
    guint index;
    double reach; // the largest of its comparisons'
    guint rounds; // likewise, as built or over all the shifts
    gboolean has_loss, has_change;
    guint rounds_for_gain;
    double round_seconds;
    const WorkloadRecord *record;
} Standing;

SORT_KEY(largest_reach_first, Standing, item->reach, FALLING)

static gboolean is_shared(const Queue *queue)
{
    return queue->places->len > 1 && queue->results->grid->cells->len > 1;
}

gboolean queue_is_needed(const Queue *queue)
{
    return is_shared(queue) || queue->kind == QUEUE_ALL || queue->kind == QUEUE_LOSSES;
}

// Of the cell against the baseline, in the mean of the suite.
static double mean_gain(const GPtrArray *assessments, guint cell)
{
    double gain = 0;
    pointers_for_each (const Assessment, assessment, assessments)
        if (assessment->relative[cell] > 0)
            gain -= log(assessment->relative[cell]) / assessments->len;
    return gain;
}

static gboolean is_blurred(const Judgement *judged, double gain, double threshold)
{
    return gain > 2 * threshold && log(judged->high / judged->low) > gain;
}

static void add_metric(Standing *standing, const Assessment *metric, const GPtrArray *assessments)
{
    const double threshold = metric->results->run.threshold_percent / 100;
    standing->round_seconds = assessment_round_seconds(metric);
    array_for_each (const Comparison, comparison, metric->comparisons) {
        if (comparison->method == METHOD_IDENTICAL)
            continue;
        const Judgement *judged = &comparison->judgement;
        const double reach = comparison_reach(comparison);
        standing->reach = fmax(standing->reach, reach);
        standing->rounds = MAX(standing->rounds, judged->estimate.count);
        standing->rounds =
            MAX(standing->rounds, SHIFT_COUNT * comparison->layout.average.estimate.count);
        standing->has_loss |= comparison_is_loss(comparison);
        standing->has_change |= fabs(reach) > threshold;
        if (is_blurred(judged, -judged->estimate.mean, threshold))
            standing->rounds_for_gain = ROUNDS_FOR_OWN_GAIN;
        else if ((int)comparison->pair.base == metric->baseline &&
                 is_blurred(judged, mean_gain(assessments, comparison->pair.cell), threshold))
            standing->rounds_for_gain = MAX(standing->rounds_for_gain, ROUNDS_FOR_MEAN_GAIN);
    }
}

// Standing, the largest loss that may be first.
static GArray *list_standings(const Queue *queue)
{
    const Results *results = queue->results;
    g_autoptr(GPtrArray) assessments =
        g_ptr_array_new_with_free_func((GDestroyNotify)assessment_free);
    for (guint place = 0; place < results->workloads->len; place++)
        g_ptr_array_add(assessments, assessment_new(results, place));
    GArray *standings = g_array_new(FALSE, FALSE, sizeof(Standing));
    array_for_each (const guint, place, queue->places) {
        const WorkloadResults *workload = results->workloads->pdata[*place];
        Standing standing = {place_index, -INFINITY, .record = &workload->record};
        g_autoptr(GArray) metrics = results_siblings(results, *place);
        array_for_each (const guint, metric, metrics)
            add_metric(&standing, assessments->pdata[*metric], assessments);
        g_array_append_val(standings, standing);
    }
    g_array_sort(standings, largest_reach_first);
    return standings;
}

// The workloads that show no change have the budget of the longest one between them.
static double spare_seconds(const GArray *standings)
{
    double budget = 0, spent = 0;
    array_for_each (const Standing, standing, standings) {
        budget = fmax(budget, standing->record->budget_seconds);
        spent += standing->has_change ? 0 : standing->record->spent_seconds;
    }
    return budget - spent;
}

// A workload that stopped short of the last look wants no more rounds, or has no time for them.
// Once one is turned away, only gains go on.
static void go_deeper(Queue *queue)
{
    g_autoptr(GArray) standings = list_standings(queue);
    double spare = queue->has_own_budgets ? INFINITY : spare_seconds(standings);
    const guint last = queue->look;
    queue->look += 1 + last / 5;
    queue->is_spent |= spare <= 0;
    array_for_each (const Standing, standing, standings) {
        if (standing->rounds < last)
            continue;
        const gboolean is_for_gain = queue->look <= standing->rounds_for_gain;
        if (!is_for_gain)
            spare -= fmax(0, (double)queue->look - standing->rounds) * standing->round_seconds;
        queue->is_spent |= spare < 0;
        if (is_for_gain || !queue->is_spent)
            g_array_append_val(queue->waiting, standing->index);
    }
}

static void begin(Queue *queue)
{
    queue->waiting = g_array_new(FALSE, FALSE, sizeof(guint));
    queue->look = is_shared(queue) ? QUICK_LOOK_ROUNDS : 0;
    if (!is_shared(queue) || queue->kind == QUEUE_QUICK_LOOK) {
        for (guint i = 0; i < queue->places->len; i++)
            g_array_append_val(queue->waiting, i);
    } else if (queue->kind != QUEUE_DEEPER) {
        g_autoptr(GArray) standings = list_standings(queue);
        array_for_each (const Standing, standing, standings)
            if (queue->kind == QUEUE_ALL || standing->has_loss)
                g_array_append_val(queue->waiting, standing->index);
    }
}

gboolean queue_next(Queue *queue, guint *index)
{
    if (!queue_is_needed(queue))
        return FALSE;
    if (!queue->waiting)
        begin(queue);
    if (queue->waiting->len == 0 && queue->kind == QUEUE_DEEPER)
        go_deeper(queue);
    if (queue->waiting->len == 0)
        return FALSE;
    *index = g_array_index(queue->waiting, guint, 0);
    g_array_remove_index(queue->waiting, 0);
    return TRUE;
}
