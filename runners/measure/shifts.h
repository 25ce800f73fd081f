// The binaries of the layout check: each cell relinked with its code moved on.
#pragma once

#include "runners/measure/runner.h"

// A cell and shift to its Build.
typedef GHashTable Shifts;

Shifts *shifts_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shifts, g_hash_table_unref)

// Relinks the cells of a round's `heats` that have not been, and stores how far their code really
// moved. Sets `added` if there were any.
gboolean shifts_prepare(Shifts *shifts, Runner *runner, const GPtrArray *heats, gboolean *added,
                        GError **error);
// The cell's own build for shift 0 and AS_BUILT.
const Build *shifts_build(Shifts *shifts, const Runner *runner, guint cell, int shift);
