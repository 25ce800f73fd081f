// What can be set against what in two saved texts, or summarised in one.
#pragma once

#include "matrix/text/transcript.h"
#include "reports/analysis/saved_profiles.h"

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
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

// Whether every side has it.
gboolean diff_has(const Diff *diff, TextKind kind);
