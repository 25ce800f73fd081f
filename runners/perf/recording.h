// Replays a sampler's records in order of time, keeping each process's memory map, to learn which
// file every frame of every sample was in.
#pragma once

#include "matrix/owner.h"

typedef struct {
    const char *path; // interned: a file, or a name in brackets such as "[kernel]"
    guint64 offset;   // in the file
} Location;

// The samples that have one call stack.
typedef struct {
    guint samples, depth;
    guint first_call;  // frames from this one on are the last byte of a call instruction
    Location frames[]; // innermost first
} Hit;

typedef struct {
    // Hit. Samples that the kernel dropped are under "[lost]", and every file that was mapped has a
    // Hit, if only one without samples.
    GPtrArray *hits;
    guint count, lost;      // of samples
    gboolean drops_samples; // later ones do not count; maps always do
    GHashTable *distinct;   // the hits, as a set
    GHashTable *processes;  // a pid to its Mappings, oldest first
    GHashTable *unwinder;   // see binary/unwind.h
    Hit *current;           // has room for the deepest stack
} Recording;

Recording *recording_new(void);
DEFINE_FREE(Recording, recording_free, processes, unwinder, distinct, hits, (current, g_free))

// Takes in records laid out as in launcher/sample.h, up to one that is not whole. Those later than
// all in the first `settled` bytes may yet be overtaken, and are appended to `unsettled` instead.
void recording_feed(Recording *recording, const guint8 *records, gsize size, gsize settled,
                    GByteArray *unsettled);
