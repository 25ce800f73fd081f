// Pass times, LLVM statistics and counters in words, for measured cells and saved texts alike.
// `before` and `after` are arrays of Figure; with `before` NULL, `after` is summarised.
#pragma once

#include "matrix/text/figures.h"
#include "reports/document/document.h"

// Those of the PassChanges that changed most.
void passes_add(Document *document, const GArray *changes);
// The passes that took longest, where `shares` has their parts of a whole that is not all listed.
void pass_shares_add(Document *document, const GArray *passes, const GArray *shares);
// "`tree PRE` accounts for 61% of the growth (10 ms to 350 ms)." NULL unless up to three passes
// stand out.
const char *say_pass_cause(Document *document, const GArray *changes);

// The statistics that cost run time, and then the bookkeeping.
void statistics_add(Document *document, const GArray *before, const GArray *after);

// One to three sentences on where the cycles went. Figures are named as perf names events, and
// are NAN or absent when not counted. NULL without cycles and instructions.
const char *say_counter_reading(Document *document, const GArray *before, const GArray *after);
// An event that ran for less of the time shared its counter, and was scaled up.
#define ALWAYS_COUNTED 0.995
// "1,200 +-0.30% (48%)". The relative `error` and the share of time that it ran may be NAN.
const char *say_counted(Document *document, const char *event, double count, double error,
                        double running);
