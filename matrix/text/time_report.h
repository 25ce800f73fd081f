// GCC's -ftime-report. Times are wall times: GCC 15 dropped the other columns, and two versions
// must be compared on one clock. Several tables, as from an LTO link, are summed.
#pragma once

#include "matrix/text/figures.h"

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
void time_report_clear(TimeReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TimeReport, time_report_clear)

// Only the passes. Takes any bytes.
GArray *time_report_parse(const char *text);
