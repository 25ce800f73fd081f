// What is judged. Each kind of metric is one row of the table in metric.c, and other code reads a
// row's fields and never asks which row it is.
#pragma once

#include <glib.h>

typedef enum {
    SOURCE_CLOCK,     // wall time alone, CPU time in lockstep
    SOURCE_COUNTER,   // the perf event of the metric's name
    SOURCE_PATTERN,   // a number in the program's output
    SOURCE_BENCHMARK, // the nanoseconds that Google Benchmark reports for one iteration
} MetricSource;

typedef enum { IN_SECONDS, IN_EVENTS, IN_NANOSECONDS, IN_OWN_UNIT } MetricUnit;

// One of a workload's `metrics`: a figure that the program measures itself. It is stored as it
// stands, and owns no string.
typedef struct {
    MetricSource source;
    const char *name;     // NULL stands for all the benchmarks that the program turns out to have
    const char *pattern;  // a regular expression with one group
    const char *unit;     // may be NULL
    const char *function; // globs for the functions that it times; may be NULL
    int higher_is_better;
    int by_cpu_clock; // of one thread, so that a pause does not add to it
    int shares_run;   // other figures come from other parts of the same run
} PrintedMetric;

typedef struct {
    const char *noun;           // "12% slower in NOUN"; NULL where that goes without saying
    gboolean is_code;           // the name is the user's own word, and is set as code
    const char *worse, *better; // "slower", "faster"
    const char *loss;           // "slowdown"
} MetricWords;

typedef struct {
    const char *name; // as the user gave it; interned, so a Metric is copied freely
    MetricSource source;
    MetricUnit unit;
    gboolean higher_is_better;  // a ratio above 1 is worse either way
    gboolean holds_in_lockstep; // stopping and starting the program leaves it as it was
    gboolean includes_waiting;  // a sleep adds to it, which lockstep would not see
    gboolean runs_compiler;     // a run is a build; the program itself is only checked
    gboolean profiles_program;  // a cause is sought in the program's own functions
    gboolean runs_alone;        // a run can be told to measure just this, so a profile is its own
    MetricWords words;
    PrintedMetric printed; // with a NULL name unless the program prints it
} Metric;

// A name that no row has is taken for an event, which only the machine can confirm.
Metric metric_named(const char *name);
Metric metric_printed(const PrintedMetric *printed);
// The names that are no event. Free with g_strfreev.
char **metric_names(void);

// Whether the figure may come from the wall clock, so that lockstep must preload another.
static inline gboolean metric_needs_clock(const PrintedMetric *printed)
{
    return printed->name && !printed->by_cpu_clock;
}

static inline gboolean metric_is_printed(const Metric *metric)
{
    return metric->printed.name != NULL;
}
