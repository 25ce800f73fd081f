#include "matrix/stats/overall.h"

#include "matrix/each.h"

#include <math.h>

static gboolean shows_luck(const Comparison *comparison)
{
    return comparison &&
           (comparison->layout.state == LAYOUT_EXPLAINS || comparison->layout.casts_doubt);
}

static Judgement turned_over(Judgement judgement)
{
    Judgement turned = {judgement.estimate, 1 / judgement.ratio, 1 / judgement.high,
                        1 / judgement.low, .verdict = judgement.verdict};
    turned.estimate.mean = -judgement.estimate.mean;
    if (verdict_is_change(judgement.verdict))
        turned.verdict = judgement.verdict == VERDICT_SLOWER ? VERDICT_FASTER : VERDICT_SLOWER;
    return turned;
}

Judgement overall_judge_in(const Overall *overall, const Assessment *assessment, guint base,
                           guint cell)
{
    const Comparison *forward = assessment_find(assessment, base, cell),
                     *backward = assessment_find(assessment, cell, base);
    const Judgement as_built = overall->fresh
                                   ? assessment_judge_fresh(assessment, overall->fresh, base, cell)
                                   : assessment_judge(assessment, base, cell);
    Judgement judgement = shows_luck(backward) ? turned_over(backward->layout.average) : as_built;
    if (shows_luck(forward))
        judgement = forward->layout.average;
    judgement.estimate.count = as_built.estimate.count;
    return judgement;
}

// The margin is the mean of the workloads' margins, as in the table of a suite.
Judgement overall_judge(const Overall *overall, guint base, guint cell)
{
    const guint count = overall->assessments->len;
    double mean = 0, low = 0, high = 0;
    guint rounds = G_MAXUINT;
    for (guint i = 0; i < count; i++) {
        const Assessment *assessment = overall->assessments->pdata[i];
        const Judgement one = overall_judge_in(overall, assessment, base, cell);
        if (count == 1)
            return one;
        mean += log(one.ratio) / count;
        low += log(one.low) / count;
        high += log(one.high) / count;
        if (assessment->twins[base] != assessment->twins[cell])
            rounds = MIN(rounds, one.estimate.count);
    }
    Judgement all = {.estimate = {.count = rounds == G_MAXUINT ? 0 : rounds, .mean = mean},
                     .ratio = exp(mean),
                     .low = exp(low),
                     .high = exp(high)};
    all.verdict = judgement_verdict(&all, overall->threshold);
    return all;
}

double overall_score(const Overall *overall, guint base, guint cell)
{
    double sum = 0;
    pointers_for_each (const Assessment, assessment, overall->assessments) {
        const Comparison *planned = assessment_find(assessment, base, cell);
        sum += log(shows_luck(planned) ? planned->layout.average.ratio
                                       : assessment->relative[cell] / assessment->relative[base]);
    }
    return sum / overall->assessments->len;
}

gboolean overall_identical(const Overall *overall, guint a, guint b)
{
    pointers_for_each (const Assessment, assessment, overall->assessments) {
        const guint *twins = assessment->twins;
        if (twins[a] != twins[b])
            return FALSE;
    }
    return TRUE;
}
