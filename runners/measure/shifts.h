// The binaries of other layouts: each cell relinked with its code moved on.
#pragma once

#include "matrix/stats/schedule.h"
#include "runners/measure/runner.h"

// A cell and shift to its Build.
typedef GHashTable Shifts;

Shifts *shifts_new(void);

// Makes those that a round lacks, and stores how far their code really moved. Sets `added` if there
// were any.
gboolean shifts_prepare(Shifts *shifts, Runner *runner, const Round *round, gboolean *added,
                        GError **error);
// The cell's own build for shift 0 and AS_BUILT, and where it cannot be relinked.
const Build *shifts_build(Shifts *shifts, const Runner *runner, guint cell, int shift);
// After a run that failed. A project's program may need the files beside it, which a relink lacks:
// if only such entries failed, this stops shifting their cells, and returns TRUE.
gboolean shifts_take_blame(Runner *runner, const Entry *entries, guint count);
