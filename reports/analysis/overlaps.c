#include "reports/analysis/overlaps.h"

#include "matrix/diagnosis/diagnosis.h"

#include <math.h>

// Each one takes a pass over all comparisons, and no report tells of nearly so many.
enum { MOST_LEADERS = 32 };
// Of the loss: how far apart two cells may be, and still count as equally fast.
#define LEVEL_FRACTION 0.2

static guint group_of(guint *groups, guint cell)
{
    while (groups[cell] != cell)
        cell = groups[cell] = groups[groups[cell]];
    return cell;
}

static gboolean is_level_with(const Assessment *assessment, const Comparison *loss, guint cell,
                              guint end)
{
    return fabs(log(assessment->relative[cell] / assessment->relative[end])) <
           LEVEL_FRACTION * loss->judgement.estimate.mean;
}

// Whether a comparison joins two cells that are both level with one end of the loss.
static gboolean is_flat(const Assessment *assessment, const Comparison *loss,
                        const Comparison *other)
{
    const double third = exp(loss->judgement.estimate.mean / 3);
    if (!other->pair.neighbours ||
        !(other->judgement.high < third && other->judgement.low > 1 / third))
        return FALSE;
    const guint ends[] = {loss->pair.base, loss->pair.cell};
    for (gsize i = 0; i < G_N_ELEMENTS(ends); i++)
        if (is_level_with(assessment, loss, other->pair.base, ends[i]) &&
            is_level_with(assessment, loss, other->pair.cell, ends[i]))
            return TRUE;
    return FALSE;
}

// A forest for group_of(). Equal times alone join nothing: two unrelated losses can be of one size.
static guint *group_cells(const Assessment *assessment, const Comparison *loss)
{
    guint *groups = g_memdup2(assessment->twins, assessment->workload->cell_count * sizeof(guint));
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        const Comparison *other = assessment_comparison(assessment, i);
        if (is_flat(assessment, loss, other)) {
            const guint joined = group_of(groups, other->pair.base);
            groups[group_of(groups, other->pair.cell)] = joined;
        }
    }
    return groups;
}

// Two losses between the same two groups are one, unless they slow different functions.
static gboolean is_same_loss(const Assessment *assessment, GPtrArray *diagnoses, guint *groups,
                             const Comparison *loss, const Comparison *other)
{
    if (group_of(groups, other->pair.base) != group_of(groups, loss->pair.base) ||
        group_of(groups, other->pair.cell) != group_of(groups, loss->pair.cell))
        return FALSE;
    const FunctionChange *here =
        functions_most_slowed(diagnosis_once(diagnoses, assessment, loss)->functions);
    const FunctionChange *there =
        functions_most_slowed(diagnosis_once(diagnoses, assessment, other)->functions);
    return !here || !there || here->name == there->name;
}

void overlaps_merge(GPtrArray *findings, const Assessment *assessment, GPtrArray *diagnoses)
{
    for (guint i = 0; i + 1 < findings->len && i < MOST_LEADERS; i++) {
        Finding *leader = findings->pdata[i];
        g_autofree guint *groups = group_cells(assessment, leader->strongest);
        for (guint j = i + 1; j < findings->len;) {
            const Finding *other = findings->pdata[j];
            if (!is_same_loss(assessment, diagnoses, groups, leader->strongest, other->strongest)) {
                j++;
                continue;
            }
            leader->members += other->members;
            g_ptr_array_add(leader->overlaps, g_ptr_array_steal_index(findings, j));
        }
    }
}
