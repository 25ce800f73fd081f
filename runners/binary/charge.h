// Whose time a sample is: the innermost of the program's own functions on its stack.
#pragma once

#include "matrix/owner.h"
#include "runners/binary/object.h"
#include "runners/perf/recording.h"

// The files that one cell's runs had in memory.
typedef struct {
    GPtrArray *all;      // Object
    GHashTable *charges; // by calling place and the function that it was found to be in
} Objects;

typedef struct {
    Object *object;
    guint64 address;
} CodePlace;

typedef struct {
    CodePlace place;    // the instruction that is charged
    guint frame;        // the hit's that it is in, or that made a call which jumped on from `place`
    gboolean calls_out; // as opposed to its own time, a page fault or an interrupt
    gboolean by_tail_call;
    const char *callee, *callee_object; // as in a ProfileRow; interned
} Charge;

Objects *objects_open(const GPtrArray *hits, const Program *program);
DEFINE_FREE(Objects, objects_close, charges, all)

CodePlace objects_locate(const Objects *objects, Location location);
// Without any of the program's functions, the sample stays where it fell.
Charge objects_charge(Objects *objects, const Hit *hit);
