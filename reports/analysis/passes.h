// How the time of the compiler's passes differs between two compilations.
#pragma once

#include "matrix/text/figures.h"
#include "reports/analysis/analysis.h"

typedef struct {
    const char *name; // interned
    double base_seconds, seconds;
} PassChange;

// Figure: those of one kind that the cell's compiler gave.
GArray *figures_of_cell(const Analysis *analysis, guint cell, FigureKind kind);
// Takes Figures. Sorted by the size of the change, then by name. A pass that one side lacks
// counts 0 there.
GArray *passes_compare(const GArray *before, const GArray *after);
// The same for two cells; empty unless both have pass times.
GArray *passes_of_pair(const Analysis *analysis, const Pair *pair);
PassChange passes_sum(const GArray *changes);
// The few that stand out and together hold most of the whole change, or none.
GArray *passes_to_blame(const GArray *changes);
// GCC counts in steps of 10 ms, and a pass gains or loses a few of them by chance. Clang
// counts microseconds, so less will do.
gboolean pass_change_beyond_noise(const PassChange *change);
