// Two profiles from `perf report`. Their rows are paired as far as the text allows, and then go
// through the same comparison of functions as the profiles of two cells.
#pragma once

#include "matrix/results/results.h"
#include "matrix/text/perf_report.h"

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

// Both take PerfProfiles; `before` may be NULL. One ProfileChange for each event of both, or for
// the first of each side when they have no event in common.
GPtrArray *saved_profiles_compare(const GPtrArray *before, const GPtrArray *after);
const char *entry_change_name(const EntryChange *change);
