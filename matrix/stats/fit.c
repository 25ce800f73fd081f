#include "matrix/stats/fit.h"

#include <math.h>

enum { MAX_SWEEPS = 200 };
#define SETTLED_STEP 1e-5

typedef struct {
    guint base, cell; // twins resolved
    double log_ratio, weight;
} Link;

static GArray *collect_links(const Assessment *assessment, double *logs)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        const Comparison *comparison = assessment_comparison(assessment, i);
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
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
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

void fit_cells(Assessment *assessment)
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
