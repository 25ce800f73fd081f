// A sampling profiler for everything that a process starts from now on: its children, their
// threads and their libraries. The process itself is not sampled.
#pragma once

#include "runners/perf/recording.h"

#include <linux/perf_event.h>

typedef enum { SAMPLER_NONE, SAMPLER_CYCLES, SAMPLER_CPU_CLOCK, SAMPLER_PTRACE } SamplerKind;

typedef struct {
    SamplerKind kind;
    gboolean sees_kernel;
    guint precision;   // perf's precise_ip: at 2, samples do not skid
    guint stack_bytes; // copied with each sample; 0 for no call stacks
} SamplerMode;

typedef struct {
    SamplerMode mode;
    const char *problem;  // interned: why it is not of the kind that was asked for, or NULL
    gint64 trace_ns;      // with ptrace it is the launcher that samples, this often; else 0
    Recording *recording; // the reader's until sampler_recording
    // Of a perf event, which has a ring buffer on every CPU:
    GArray *rings;   // Ring
    GThread *reader; // empties them: with call stacks, one fills in a few hundredths of a second
    int stop;        // an eventfd, which ends the reader
    GMutex feeding;
    GByteArray *records; // as the kernel wrote them, and not yet in the recording
} Sampler;

extern const char *const sampler_names[];

// The best that this machine allows.
SamplerMode sampler_probe(void);
// The best that starts now, from `mode` down; its kind may be SAMPLER_NONE.
Sampler *sampler_new(SamplerMode mode, GPid parent, guint rate_hz);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

// From now on samples count, or do not; at first they do. `sampler` may be NULL.
void sampler_keep(Sampler *sampler, gboolean keep);
// Takes in the file that the launcher wrote about one run, and removes it.
void sampler_add_trace(Sampler *sampler, const char *path);
// Ends the sampling. Borrowed: all that was sampled.
const Recording *sampler_recording(Sampler *sampler);

// perf_event_open, on any CPU when `cpu` is -1. Returns the descriptor, or -1 with errno set.
// It leaves `attr` as the PMU accepted it.
int event_open(struct perf_event_attr *attr, GPid pid, int cpu);
