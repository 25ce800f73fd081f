// The output of `perf stat`, plain or from -x, in any locale.
#pragma once

#include "matrix/owner.h"
#include "matrix/text/figures.h"

// The arrays are Figures by event. Clocks and the three times are in nanoseconds.
typedef struct {
    GArray *counts;  // NAN when not counted or not supported
    GArray *running; // the part of the time that it was counted, where the text says
    GArray *errors;  // the relative standard error that -r prints
    gboolean more;   // the text goes on to another output, which was not read
} PerfStat;

// The names under which `counts` has the closing lines.
#define TIME_ELAPSED "time elapsed"
#define TIME_USER "user time"
#define TIME_SYSTEM "system time"

PerfStat perf_stat_read(const char *const *lines);
DEFINE_CLEAR(PerfStat, perf_stat_clear, counts, running, errors)

// Both names are interned.
void perf_stat_rename(PerfStat *stat, const char *event, const char *name);
gboolean perf_stat_is_time(const char *event);
