// The hardware counts that say why cycles were spent, picked from events under perf's names.
#pragma once

#include "matrix/text/figures.h"

// Events of one kind of core, with the same modifiers. NAN where one was not counted.
typedef struct {
    double cycles, instructions;
    double front_end_stalls, back_end_stalls, branch_misses;
} Counts;

typedef struct {
    Counts before, after;
    const char *core; // "cpu_core" on a hybrid CPU, else ""; interned
} CountPair;

// Takes Figures; `before` may be NULL. Of the sets that have cycles and instructions on every
// side, picks the one with the most cycles. FALSE when there is none.
gboolean counts_pair(const GArray *before, const GArray *after, CountPair *pair);
// Instructions per cycle, or NAN.
double counts_ipc(const GArray *figures);

// Interned parts of "cpu_core/cycles/u", "cpu_core/cycles:u/" or "cycles:u". Aliases get one name.
// Only the modifiers u, k and h are kept, in that order: the others do not change what is counted.
typedef struct {
    const char *core, *event, *modifiers;
} EventName;

EventName event_name_split(const char *name);
// These count nanoseconds.
gboolean event_is_clock(const char *name);
