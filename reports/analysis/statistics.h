// LLVM's statistics, ranked by what they say about run time.
#pragma once

#include "matrix/text/figures.h"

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
