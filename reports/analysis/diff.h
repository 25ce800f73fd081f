// What can be set against what in two saved texts, or summarised in one. The rows of two profiles
// are paired as far as the text allows, and then go through the comparison that two cells get.
#pragma once

#include "matrix/owner.h"
#include "matrix/results/results.h"
#include "matrix/text/transcript.h"

typedef enum { UNIT_SHARE, UNIT_SAMPLES, UNIT_EVENTS, UNIT_SECONDS } ProfileUnit;

typedef enum {
    ENTRY_KEPT,
    ENTRY_NEW,      // the old listing leaves no room for it
    ENTRY_GONE,     // nor the new one
    ENTRY_UNLISTED, // one side lacks it, but may have had it in rows that were cut
} EntryState;

typedef struct {
    const char *function;          // interned, and without suffixes
    const PerfEntry *base, *entry; // NULL on a side that does not list it
    double base_amount, amount;    // in the unit; NAN on such a side
    double change;                 // NAN when unlisted
    double noise;                  // what sampling could explain; NAN without sample counts
    EntryState state;
} EntryChange;

// A function whose number of bodies changed.
typedef struct {
    const char *name; // interned, and without suffixes
    guint base_bodies, bodies;
    double base_amount, amount;
} CloneChange;

typedef struct {
    const PerfProfile *before, *after; // borrowed; `before` is NULL in a summary
    ProfileUnit unit;
    double base_total, total;   // of the whole profile, in the unit
    double base_listed, listed; // the share that the rows cover
    gboolean different_events;  // so only shares compare
    GArray *entries;            // of EntryChange, by the size of the change or amount
    GArray *clones;             // of CloneChange, largest first
    GPtrArray *functions;       // of FunctionChange; NULL in a summary
    Results *cells;             // the two profiles as cells, from which `functions` borrow
} ProfileChange;

typedef struct {
    const Transcript *before, *after; // borrowed; `before` is NULL in a summary
    GPtrArray *profiles;              // of ProfileChange
    // Figures. A pass is left out when the side that lacks it is an excerpt, where it is not 0.
    GArray *base_passes, *passes;
    GArray *base_counts, *counts; // Figures: the counters that ran long enough to reason from
    gboolean several_cores;       // kinds of core; only the busiest is among the counts
} Diff;

// The events of `before` take the spelling that they have in `after`.
Diff *diff_new(Transcript *before, const Transcript *after);
DEFINE_FREE(Diff, diff_free, profiles, base_passes, passes, base_counts, counts)

// Whether every side has it.
gboolean diff_has(const Diff *diff, TextKind kind);
const char *entry_change_name(const EntryChange *change);
