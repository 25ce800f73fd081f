// Replays the kernel's records in order of time, keeping each process's memory map, to learn
// which file every sample fell in.
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

// The records must have been asked for with this, and with sample_id_all.
enum { REPLAY_SAMPLE_TYPE = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME };

// Hit, one for each sample. It stops at a record that is not whole.
GArray *replay_records(const GByteArray *records);
// Sorts by path and offset, and adds up those that are equal.
void hits_merge(GArray *hits);
