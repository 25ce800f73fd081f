// A sampling profiler for everything that a process starts from now on: its children, their
// threads and their libraries. The process itself is not sampled.
#pragma once

#include <glib.h>

typedef enum { SAMPLER_NONE, SAMPLER_CYCLES, SAMPLER_CPU_CLOCK, SAMPLER_PTRACE } SamplerKind;

typedef struct {
    SamplerKind kind;
    gboolean sees_kernel;
} SamplerMode;

typedef struct {
    const char *path; // interned: a file, or a name in brackets such as "[kernel]"
    guint64 offset;   // in the file
    guint samples;
} Hit;

typedef struct Sampler Sampler;

extern const char *const sampler_names[];

// The best that this machine allows.
SamplerMode sampler_probe(void);
Sampler *sampler_new(SamplerMode mode, GPid parent, guint rate_hz, GError **error);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

// Empties the kernel's buffers, which hold a few seconds.
void sampler_drain(Sampler *sampler);
// With ptrace it is the launcher that samples: this often, or 0 for the other kinds.
gint64 sampler_trace_ns(const Sampler *sampler);
// Takes in what it wrote about one run.
void sampler_add_trace(Sampler *sampler, const char *text);
// Hit, sorted by path and offset. Samples that the kernel dropped are under "[lost]".
GArray *sampler_hits(Sampler *sampler);
