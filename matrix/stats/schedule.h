// The stopping rule: which cells race next, and how. It reads only the assessment, so a resumed
// run carries on where it was, and simulations exercise the real thing.
#pragma once

#include "matrix/stats/question.h"
#include "matrix/stats/recommendation.h"

// Fewer give intervals too wide to quote.
enum { FEWEST_ROUNDS = 5 };
// No budget gives a comparison more.
enum { ROUND_LIMIT = 1000 };

typedef enum {
    PHASE_VERDICTS, // or the answers to a search's questions
    PHASE_LAYOUT,
    PHASE_SIZE,  // of the change that the report opens with
    PHASE_FRESH, // the rounds that confirm a recommendation
} Phase;

typedef struct {
    Method method;
    GPtrArray *heats; // GArray of cells that hold readings; each pair in doubt shares one
    guint in_doubt;   // comparisons
    int first_shift, last_shift; // each heat is run at each of these
} Round;

// What is asked of a race, and the room that it has.
typedef struct {
    guint heat_size;  // the most cells in a lockstep heat
    gboolean insists; // a possible loss is never let go for lying on the threshold
    // A step of a search relies on the run's choice of method, and does not look for rare runs.
    gboolean is_step;
    // In a suite: the rounds after which a comparison that shows no loss waits for the others'.
    guint look;
    gboolean is_quick_look;               // so one that may have lost waits too
    const Questions *questions;           // a step's, in place of verdicts; may be NULL
    const Recommendation *recommendation; // for PHASE_FRESH
} Terms;

// NULL when the phase has nothing left to learn.
Round *schedule_round(const Assessment *assessment, Phase phase, const Terms *terms);
// Adds the other's cells, if they fit. Returns whether the round is of use to the other's metric,
// as one of several heats is to any that wants the same kind of run.
gboolean round_join(Round *round, const Round *other, guint heat_size);
DEFINE_FREE(Round, round_free, heats)

// Of any comparison that is raced; 0 when there is none.
guint schedule_fewest_rounds(const Assessment *assessment);
// Whether some verdict still awaits the layout check, for which time must be kept.
gboolean schedule_needs_layout(const Assessment *assessment, const Terms *terms);
