#include "matrix/stats/question.h"

#include "matrix/stats/interval.h"

// How far a single round may be out: this share of the loss, or this many times its noise.
#define LEAST_DOUBT 0.35
#define NOISE_FACTOR 3.0

typedef enum { UNDER, OVER, OPEN } Reply;

// An answer stands once its interval is all on one side of the share. Near the share that would
// never happen, so after `patience` rounds the interval may reach `slack` to the other side.
static const struct {
    guint least[2]; // rounds, by Reply
    double slack[2];
    guint patience, most, most_if_cheap;
} rules[] = {
    [STAKES_NOMINATE] = {{1, 1}, {0.375, 0}, 1, 6, 6},
    [STAKES_STEER] = {{3, 3}, {0.5, 0.5}, 8, 30, 30},
    [STAKES_PROVE] = {{5, 3}, {0, 0}, 0, 16, 60},
};

// On a log scale. A round or two give the judge no interval, so a nomination takes its noise from
// the run that found the loss until the judge knows better, and allows for the layouts that it has
// not yet met.
static Interval measure_gap(const Questions *questions, const Judgement *judged)
{
    const double gap = log(judged->ratio);
    if (questions->stakes != STAKES_NOMINATE || judged->low == judged->high)
        return (Interval){gap, log(judged->low), log(judged->high)};
    const Judgement *known = &questions->known_loss;
    const double noise =
        hypot(known->estimate.error, known->unusual.error) * sqrt(known->estimate.count);
    const double rounds = judged->estimate.count;
    const double by_run =
                     fmax(LEAST_DOUBT * log(known->ratio), NOISE_FACTOR * noise) / sqrt(rounds),
                 by_judge = fmax(log(judged->high) - gap, gap - log(judged->low));
    const double doubt =
        fmin(by_run, by_judge) + questions->layout_spread * fmax(0, 1 - rounds / SHIFT_COUNT);
    return (Interval){gap, gap - doubt, gap + doubt};
}

static Reply answer(const Questions *questions, const Question *question, Interval gap,
                    Interval loss, guint rounds)
{
    const Reply reply = gap.value > question->share * loss.value ? OVER : UNDER;
    const Stakes stakes = questions->stakes;
    if (!(loss.low > 0) || rounds < rules[stakes].least[reply])
        return OPEN;
    const double slack = rounds >= rules[stakes].patience ? rules[stakes].slack[reply] : 0;
    const gboolean stands = reply == OVER ? gap.low > (question->share - slack) * loss.value
                                          : gap.high <= (question->share + slack) * loss.value;
    return stands ? reply : OPEN;
}

GArray *questions_open_pairs(const Questions *questions, const Assessment *assessment,
                             guint cheap_rounds)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    if (!assessment_works(assessment, END_BASE) || !assessment_works(assessment, END_CELL))
        return pairs;
    const Stakes stakes = questions->stakes;
    const Judgement ends = assessment_judge(assessment, END_BASE, END_CELL);
    const guint rounds = ends.estimate.count;
    const gboolean is_gone = ends.verdict != VERDICT_INCONCLUSIVE && !(ends.low > 1);
    if (is_gone || rounds >= CLAMP(cheap_rounds, rules[stakes].most, rules[stakes].most_if_cheap))
        return pairs;
    for (const Question *asked = questions->each; asked < questions->each + questions->count;
         asked++) {
        if (!assessment_works(assessment, asked->base) ||
            !assessment_works(assessment, asked->cell))
            continue;
        const Judgement gap = assessment_judge(assessment, asked->base, asked->cell);
        const Reply reply = answer(questions, asked, measure_gap(questions, &gap),
                                   measure_gap(questions, &ends), rounds);
        if (reply == OVER && stakes == STAKES_PROVE)
            return g_array_set_size(pairs, 0);
        if (reply == OPEN)
            g_array_append_vals(pairs, &(Pair){.base = asked->base, .cell = asked->cell}, 1);
    }
    if (pairs->len)
        g_array_prepend_vals(pairs, &(Pair){.base = END_BASE, .cell = END_CELL}, 1);
    return pairs;
}
