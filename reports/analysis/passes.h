// How a compiler's own figures differ between two compilations: the times of its passes, and
// LLVM's statistics.
#pragma once

#include "matrix/text/figures.h"
#include "reports/analysis/analysis.h"

typedef struct {
    const char *name; // interned
    double base_seconds, seconds;
} PassChange;

// Figure: one for each name that either has, in their order. `before` may be NULL.
GArray *figures_union(const GArray *before, const GArray *after);
// Figure: those of one kind that the cell's compiler gave.
GArray *figures_of_cell(const Analysis *analysis, guint cell, FigureKind kind);
// Takes Figures; `before` may be NULL. Sorted by the size of the change, then by name. A pass that
// one side lacks counts 0 there.
GArray *passes_compare(const GArray *before, const GArray *after);
// The same for two cells; empty unless both have pass times.
GArray *passes_of_pair(const Analysis *analysis, const Pair *pair);
PassChange passes_sum(const GArray *changes);
// The few that stand out and together hold most of the whole change, or none.
GArray *passes_to_blame(const GArray *changes);
// GCC counts in steps of 10 ms, and a pass gains or loses a few of them by chance. Clang
// counts microseconds, so less will do.
gboolean pass_change_beyond_noise(const PassChange *change);

typedef enum {
    STATISTIC_COST,        // stack traffic in the generated code
    STATISTIC_SIZE,        // the instructions printed
    STATISTIC_BOOKKEEPING, // the compiler's own work
} StatisticKind;

typedef struct {
    const char *name; // interned
    StatisticKind kind;
    double base_count, count; // NAN where a side does not list it
} StatisticChange;

// Takes Figures; `before` may be NULL. Sorted by kind, then by the size of the change or count.
GArray *statistics_compare(const GArray *before, const GArray *after);
