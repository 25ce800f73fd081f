// From call stacks to the records of a profile. All strings are interned.
#pragma once

#include "runners/binary/charge.h"

// The samples charged to one address of the program's own code.
typedef struct {
    const char *path;
    guint64 address;
    guint samples, callee_samples;
} AddressSamples;

typedef struct {
    GArray *rows;      // ProfileRow
    GArray *calls;     // CallNode; none unless asked for
    GArray *addresses; // AddressSamples, in no order
    GPtrArray *paths;  // of the program's own files that were in memory
    double samples;
} Profile;

Profile *symbolize_hits(const GPtrArray *hits, const Program *program, gboolean with_calls);
DEFINE_FREE(Profile, profile_free, rows, calls, addresses, paths)
