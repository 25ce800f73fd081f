// One experiment from several machines. A point's column is the index of its machine.
#pragma once

#include "reports/analysis/tracks.h"

// One results folder.
typedef struct {
    char *folder;
    GPtrArray *analyses;
} Machine;

// Borrows `results`.
Machine *machine_new(const char *folder, const Results *results);
void machine_free(Machine *machine);
// NULL when it has no workload of that name.
const Analysis *machine_workload(const Machine *machine, const char *name);

// The point that matters most: a loss, else room for one, else a gain, else any.
const Point *track_chief(const Track *track);

typedef struct {
    const GPtrArray *machines; // Machine
    Tracks tracks;
    GPtrArray *shared; // the tracks that at least two machines have, the worst regression first
    guint unshared_regressions;
} SideBySide;

// Borrows `machines`. It is an input error when one has nothing in common with the others.
SideBySide *side_by_side_new(const GPtrArray *machines, GError **error);
void side_by_side_free(SideBySide *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideBySide, side_by_side_free)
