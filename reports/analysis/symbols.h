// A cell's profile by symbol, as `perf report` has it.
#pragma once

#include "reports/analysis/analysis.h"

typedef struct {
    const char *object, *name, *file;
    gint64 samples;
    double share, seconds;
} SymbolShare;

// SymbolShare, hottest first; the strings are the results'.
GArray *symbols_of_cell(const Analysis *analysis, guint cell);
// Borrowed ProfileRow; none for a cell that failed.
const GArray *profile_of_cell(const Analysis *analysis, guint cell);
