// The changes that could account for a loss, and what timed builds have shown of each.
//
// A cure proves only that a flag helps, since one flag changes many things. So a change is refuted
// by a fast build that has it, or a slow one that lacks it, and is shown to be the cause only by a
// build that differs in little else.
#pragma once

#include "matrix/diagnosis/cause.h"

// A site that holds part of the loss.
typedef struct {
    const Site *site;
    double share;   // of the loss
    GArray *found;  // Cause: all that the rules find here
    GArray *causes; // Cause: of those that stand, the root and then its effects; or none
} LossPlace;

// In the order of their weight.
typedef enum {
    STANDING_OPEN,
    STANDING_COUNTED, // it goes with the loss, and its instructions are enough to account for that
    STANDING_REFUTED,
    STANDING_SHOWN, // the loss goes or comes with this very change
} Standing;

// One kind of change, over all the places that have it. The part of a kind that can be edited out
// is a hypothesis of its own.
typedef struct {
    const char *name;     // interned; as Observations have it
    Cause cause;          // where it accounts for most, but with the share of all
    double counted_share; // of the loss: what the extra instructions at those places would take
    Standing standing;
    Observation ground; // that decided it; without a label when counts did, or nothing has
} Hypothesis;

// Adds those of the LossPlaces, in the order of their kinds.
void hypotheses_add(GArray *hypotheses, const GArray *places);
// Sets their standing from the Observations of one search.
void hypotheses_judge(GArray *hypotheses, const GArray *observations, int search);
// Whether the cause is of one that has been refuted.
gboolean hypotheses_refute(const GArray *hypotheses, const Cause *cause);
// The set of kinds that have no other.
guint hypotheses_refuted(const GArray *hypotheses);
// The one that has been shown and has no competitor left; or NULL.
const Hypothesis *hypotheses_proven(const GArray *hypotheses);
// Whether the build that decided `root` has `effect` go or come with it.
gboolean hypothesis_goes_with(const Hypothesis *root, const Hypothesis *effect,
                              const GArray *observations);

// Whether a third build has the change. `third` sets it against the base, with its sites paired,
// and `seen` has all but the presence.
Presence hypothesis_find_presence(const GArray *hypotheses, const Hypothesis *hypothesis,
                                  const Contrast *third, const Observation *seen);

// What it may account for, if its instructions cost more than most.
static inline double hypothesis_most_share(const Hypothesis *hypothesis)
{
    return MAX(hypothesis->cause.share, hypothesis->cause.sampled_share);
}
