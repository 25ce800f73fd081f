// The one judge: paired log ratios in, an interval and a verdict out. Its intervals hold together,
// 95% of the time, over all of a family's comparisons and however often the data is looked at.
// docs/method.md has the reasoning.
#pragma once

#include "matrix/stats/estimate.h"

typedef enum { VERDICT_INCONCLUSIVE, VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER } Verdict;

extern const char *const verdict_names[];

enum { OF_BASE, OF_CELL };

// The runs that lie far from their cell's usual time; see unusual.h. While the two sides have had
// about as many, only `error` is set.
typedef struct {
    guint count[2];
    double excess[2]; // what they add to a side's mean, as a share of its usual run
    double error;     // the standard error of what they add to the log ratio
} Unusual;

typedef struct {
    Estimate estimate;       // of the log ratio; its count is the number of rounds
    double ratio, low, high; // NAN while there are too few rounds
    Verdict verdict;
    Unusual unusual; // counted in all of the above but `estimate.error`
} Judgement;

typedef struct Judge Judge;

// When the readings are looked at, which says how the risk of error is spent.
typedef enum {
    LOOKS_EVERY_ROUND, // Student's t at first, and then the signs alone
    LOOKS_ONE,         // after a number of rounds that was fixed beforehand
    LOOKS_AT_SHIFTS,   // after each round of a layout check
} Looks;

// The interval after some number of rounds spans both of these.
typedef struct {
    double alpha; // Student's interval with this risk; 0 for none
    int cut;      // the sorted readings, but for this many at each end; -1 for none
} Look;

Judge *judge_new(double threshold_percent, guint comparisons, Looks looks);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

Look judge_look(const Judge *judge, guint rounds);
// Sorts `ratios`; `resolution` is as for values_estimate().
Judgement judge_readings(const Judge *judge, GArray *ratios, double resolution);
// Adds the unusual runs to a judgement of the other rounds.
Judgement judge_add_unusual(const Judge *judge, Judgement usual, Unusual unusual);
// Whether one side has had more of them than chance would give it.
gboolean judge_is_one_sided(const Judge *judge, const Unusual *unusual);
// What they add to the log ratio.
double unusual_effect(const Unusual *unusual);
// From a summary, which will not do for LOOKS_EVERY_ROUND.
Judgement judge_decide(const Judge *judge, Estimate estimate);
// What its ratio and interval come to. `threshold` is a fraction.
Verdict judgement_verdict(const Judgement *judgement, double threshold);
// Half of the interval's width on a log scale, if so many rounds in all have the noise of these.
double judge_margin_after(const Judge *judge, const Judgement *judgement, guint rounds);
// Roughly how many more rounds would settle it, if the estimate holds; 0 for too many to say.
guint judge_rounds_to_settle(const Judge *judge, const Judgement *judgement);

static inline gboolean verdict_is_change(Verdict verdict)
{
    return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
}
