// Counters that are opened on the launcher, stay off there, and are inherited by every job at its
// exec. Only one job runs at a time, so what they gain during a turn is that job's.
#pragma once

#include "runners/process/launcher/protocol.h"

struct perf_event_attr;

// Replaces those that were open. Returns an errno, or 0.
int counters_open(struct perf_event_attr *events, uint32_t count);
// Adds what was counted since the last call.
void counters_collect(CounterReading *totals);
