// What compilers print about their own work.
#pragma once

#include "matrix/owner.h"
#include "matrix/text/figures.h"

// GCC's -ftime-report. Times are wall times: GCC 15 dropped the other columns, and two versions
// must be compared on one clock. Several tables, as from an LTO link, are summed.
typedef struct {
    GArray *passes;         // Figures, in seconds; rows that overlap others are left out
    GArray *shares;         // Figures: each pass's part of the whole; empty if that is unknown
    guint tables;           // 0 when the text has no row
    gboolean whole;         // no rows seem to be cut, so an absent pass took no time
    gboolean unknown_clock; // rows were cut short, and may hold CPU time
    double total_seconds;   // from the TOTAL rows, or NAN
    double cpu_seconds;     // the same for usr and sys together
} TimeReport;

TimeReport time_report_read(const char *const *lines);

// Only the passes. Takes any bytes.
GArray *time_report_parse(const char *text);

// Reads Clang's or LLD's -ftime-trace, whose events nest. Adds each kind of event's own seconds,
// less those of the events inside it, to the Figures.
void time_trace_add(GArray *figures, const char *json);

// LLVM's -stats, as Figures named "pass - description". Repeated blocks are summed, except for
// statistics that are maxima; `blocks` gets their number.
GArray *llvm_stats_read(const char *const *lines, guint *blocks);
// Takes any bytes.
GArray *llvm_stats_parse(const char *text);
