// Functions, counters, pass times and LLVM's statistics in words, for measured cells and saved
// texts alike. Where `before` is NULL, `after` is summarised.
#pragma once

#include "reports/pages/phrases.h"

// How to word the times of FunctionChanges, which are shares of the base's whole profile.
typedef struct {
    double whole;
    const char *(*say)(Document *document, double amount);
} ProfileScale;

// The first `most` of the FunctionChanges.
void function_table_add(Document *document, const GPtrArray *functions, Sides labels,
                        ProfileScale scale, guint most);

// Each event on either side, and the change.
void counter_table_add(Document *document, Sides labels, const PerfStat *before,
                       const PerfStat *after);
// Where the cycles went, from Figures under perf's names. NULL without cycles and instructions.
const char *say_counter_reading(Document *document, const GArray *before, const GArray *after);

// Those of the PassChanges that changed most.
void passes_add(Document *document, const GArray *changes);
// "`tree PRE` accounts for 61% of the growth (10 ms to 350 ms)." NULL unless up to three passes
// stand out.
const char *say_pass_cause(Document *document, const GArray *changes);
// Of Figures: the statistics that cost run time, and then the bookkeeping.
void statistics_add(Document *document, const GArray *before, const GArray *after);
