// Google Benchmark's command line and its JSON report.
#pragma once

#include "matrix/text/printed.h"

// The lines of its own on standard output that have no unit of time: as a table, JSON or CSV.
#define GOOGLE_BENCHMARK_LINES                                                                     \
    "^Benchmark +Time |_(cv|BigO|RMS) | (ERROR OCCURRED|SKIPPED): '|^ +\"[^\"]+\": |^\"[^\"]+\",|" \
    "^name,iterations,"

// PrintedFigure, one for each benchmark in the order of the report; none when it is no such report.
// Repetitions count by their median. The second of one name is called "NAME #2".
GArray *google_benchmark_read(const char *json);
// The arguments that have the report written to `path`. They go after the user's own, which they
// override. With `names`, only those benchmarks run; it may be NULL.
char **google_benchmark_arguments(const char *path, const char *const *names);
// The field of the report that holds this benchmark's figure. A plain benchmark's is its real time
// once `by_cpu_clock` has been cleared, since its CPU time is that of one thread only.
const char *google_benchmark_field(const PrintedMetric *metric);
// Which it is of the benchmarks of its name, from 1.
guint google_benchmark_serial(const PrintedMetric *metric);
