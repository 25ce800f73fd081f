#include "matrix/stats/judge.h"

#include "matrix/owner.h"

#include <math.h>

#define FAMILY_ALPHA 0.05
// The sign sequence's share of it. The early looks have the rest.
#define SHARE_OF_SIGNS 0.4
// The share that the interval of unusual runs adds, where there are any.
#define SHARE_OF_UNUSUAL 0.2
// The median's error over the trimmed mean's, for normal noise.
#define MEDIAN_INEFFICIENCY 1.15
enum { LAST_FULL_SHARE = 12, ROUNDS_TO_SPARE_ONE = 9 };
enum { CACHED_LOOKS = 256, MOST_ROUNDS_TO_SUGGEST = 5000 };

const char *const verdict_names[] = {"inconclusive", "same", "slower", "faster", NULL};

typedef struct {
    guint freedom; // 0 until first needed
    double value;
} Critical;

struct Judge {
    double threshold; // a fraction
    double alpha;     // of one comparison
    Looks looks;
    Critical *critical; // by number of rounds
};

Judge *judge_new(double threshold_percent, guint comparisons, Looks looks)
{
    return NEW(Judge, threshold_percent / 100, FAMILY_ALPHA / MAX(comparisons, 1), looks,
               g_new0(Critical, CACHED_LOOKS));
}

void judge_free(Judge *judge)
{
    g_free(judge->critical);
    g_free(judge);
}

// Looks before the fifth round get little, since they seldom end a race. Up to LAST_FULL_SHARE
// these add up to 0.49.
static double early_share(guint rounds)
{
    if (rounds < 5)
        return rounds < 3 ? 0.01 : 0.02;
    return 0.95 * (sqrt(4.0 / (rounds - 1)) - sqrt(4.0 / rounds)) * fmax(1, rounds / 8.0);
}

// Robbins's mixture for k of n signs is 2^n Beta(k + 1/2, n - k + 1/2) / pi. It is a martingale, so
// by Ville's inequality it ever reaches 1 / alpha with a chance of at most alpha. This is the
// largest k at which it does, or -1.
static int sign_cut(guint rounds, double alpha)
{
    const double n = rounds;
    double evidence = n * G_LN2 + lgamma(n + 0.5) - lgamma(n + 1) - lgamma(0.5);
    int cut = -1;
    for (int k = 0; 2 * k < n - 1 && evidence >= -log(alpha); k++) {
        cut = k;
        evidence += log((k + 0.5) / (n - k - 0.5));
    }
    return cut;
}

Look judge_look(const Judge *judge, guint rounds)
{
    const double telescoping = 1 / (rounds * (rounds - 1.0));
    switch (judge->looks) {
    case LOOKS_ONE:
        return (Look){judge->alpha, -1};
    case LOOKS_AT_SHIFTS:
        return (Look){judge->alpha * telescoping, -1};
    case LOOKS_EVERY_ROUND:
        break;
    }
    // The signs take over once they can spare a stray reading at each end.
    const int cut = sign_cut(rounds, SHARE_OF_SIGNS * judge->alpha);
    if (cut > 0)
        return (Look){0, cut};
    const double share =
        rounds <= LAST_FULL_SHARE ? early_share(rounds) : 0.11 * LAST_FULL_SHARE * telescoping;
    return (Look){judge->alpha * share, rounds >= ROUNDS_TO_SPARE_ONE};
}

Verdict judgement_verdict(const Judgement *judgement, double threshold)
{
    if (judgement->low > 1 && judgement->ratio > 1 + threshold)
        return VERDICT_SLOWER;
    if (judgement->high < 1 && judgement->ratio < 1 - threshold)
        return VERDICT_FASTER;
    return judgement->low >= 1 - threshold && judgement->high <= 1 + threshold
               ? VERDICT_SAME
               : VERDICT_INCONCLUSIVE;
}

static double critical_value(const Judge *judge, Estimate estimate, double alpha)
{
    Critical uncached = {0};
    Critical *slot = estimate.count < CACHED_LOOKS ? &judge->critical[estimate.count] : &uncached;
    if (slot->freedom != estimate.freedom)
        *slot = (Critical){estimate.freedom, student_critical(alpha, estimate.freedom)};
    return slot->value;
}

// `sorted` may be NULL where the look has no cut.
static Judgement decide(const Judge *judge, Estimate estimate, const double *sorted)
{
    if (estimate.count < 2)
        return (Judgement){estimate, exp(estimate.mean), NAN, NAN, .verdict = VERDICT_INCONCLUSIVE};
    const Look look = judge_look(judge, estimate.count);
    double low = INFINITY, high = -INFINITY;
    if (look.alpha > 0) {
        const double margin = critical_value(judge, estimate, look.alpha) * estimate.error;
        low = estimate.mean - margin;
        high = estimate.mean + margin;
    }
    if (look.cut >= 0) {
        g_assert(sorted);
        low = fmin(low, sorted[look.cut]);
        high = fmax(high, sorted[estimate.count - 1 - (guint)look.cut]);
    }
    // Under skewed noise the trimmed mean may lie beside the median's interval.
    estimate.mean = fmax(low, fmin(estimate.mean, high));
    Judgement judgement = {estimate, exp(estimate.mean), exp(low), .high = exp(high)};
    judgement.verdict = judgement_verdict(&judgement, judge->threshold);
    return judgement;
}

Judgement judge_readings(const Judge *judge, GArray *ratios, double resolution)
{
    const Estimate estimate = values_estimate(ratios, resolution);
    return decide(judge, estimate, (const double *)(const void *)ratios->data);
}

double unusual_effect(const Unusual *unusual)
{
    return log1p(unusual->excess[OF_CELL]) - log1p(unusual->excess[OF_BASE]);
}

// Hoeffding's bound on a sum whose terms are as likely to have either sign, whatever their sizes.
static double unusual_margin(const Judge *judge, const Unusual *unusual)
{
    return sqrt(-2 * log(SHARE_OF_UNUSUAL * judge->alpha)) * unusual->error;
}

gboolean judge_is_one_sided(const Judge *judge, const Unusual *unusual)
{
    return fabs(unusual_effect(unusual)) > unusual_margin(judge, unusual);
}

Judgement judge_add_unusual(const Judge *judge, Judgement usual, Unusual unusual)
{
    const double effect = unusual_effect(&unusual), margin = unusual_margin(judge, &unusual);
    Judgement all = {.estimate = usual.estimate,
                     .ratio = usual.ratio * exp(effect),
                     .low = usual.low * exp(effect - margin),
                     .high = usual.high * exp(effect + margin),
                     .unusual = unusual};
    all.estimate.mean += effect;
    all.verdict = judgement_verdict(&all, judge->threshold);
    return all;
}

Judgement judge_decide(const Judge *judge, Estimate estimate)
{
    return decide(judge, estimate, NULL);
}

double judge_margin_after(const Judge *judge, const Judgement *judgement, guint rounds)
{
    const Estimate *now = &judgement->estimate;
    const Look look = judge_look(judge, rounds);
    const double critical = look.alpha > 0
                                ? student_critical(look.alpha, MIN(rounds - 1, 60))
                                : MEDIAN_INEFFICIENCY * (rounds - 2.0 * look.cut) / sqrt(rounds);
    const double margin = critical * now->error + unusual_margin(judge, &judgement->unusual);
    return margin * sqrt((double)now->count / rounds);
}

guint judge_rounds_to_settle(const Judge *judge, const Judgement *judgement)
{
    const Estimate *now = &judgement->estimate;
    const double size = fabs(now->mean);
    const double room = size > judge->threshold ? size : judge->threshold - size;
    for (guint rounds = now->count + 1; now->count >= 2 && rounds < MOST_ROUNDS_TO_SUGGEST;
         rounds += rounds / 4 + 1)
        if (judge_margin_after(judge, judgement, rounds) < room)
            return rounds - now->count;
    return 0;
}
