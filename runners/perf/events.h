// The events to count: their names through libpfm4, and whether this machine really has them,
// which only a trial open tells.
#pragma once

#include "matrix/experiment/measure.h"
#include "matrix/results/records.h"
#include "runners/machine/checkup.h"
#include "runners/process/launcher.h"

// Where perf events are refused, the kernel's resource usage still has a few of the figures.
typedef enum { SOURCE_NONE, SOURCE_PERF, SOURCE_CPU_TIME, SOURCE_FAULTS, SOURCE_SWITCHES } Source;

typedef struct {
    const char *name; // interned, as is `missing`
    Source source;
    const char *missing; // why, for SOURCE_NONE
    guint slot;          // among the launcher's counters, for SOURCE_PERF
} Event;

typedef struct {
    GArray *events; // Event
    GArray *attrs;  // perf_event_attr, by slot
    int metric;     // the index of the event that is the metric, or -1
} EventSet;

// `cpu` is of the kind that runs go to. An unknown name, or a metric that cannot be counted, is an
// input error.
EventSet *event_set_new(const Measure *measure, guint cpu, GError **error);
DEFINE_FREE(EventSet, event_set_free, events, attrs)

// FALSE when the event was not counted in that run. Leaves `heat` alone.
gboolean event_set_count(const EventSet *set, guint index, const Reading *reading, Count *count);

// Adds whether perf events may be opened, and whether there are hardware counters.
void events_checkup(GPtrArray *items);
