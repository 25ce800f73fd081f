// Makes a copy of an x86-64 program in which a few instructions are replaced. It needs no compiler,
// so it works alike after LTO, PGO or a project's own build.
//
// Each function with a patch is assembled again in a new segment, and its old start jumps there. A
// jump table or a cold part still leads back into the old code.
#pragma once

#include <glib.h>

typedef struct {
    guint64 address;
    const char *text; // as objdump writes instructions, with ";" between; NULL keeps the original
    guint bytes;      // it is padded to this size, so that two copies can have the same layout
} Patch;

// `path` is absolute, and `patches` are Patch. It also writes files whose names begin with
// `output`.
gboolean patch_program(const char *path, const GArray *patches, const char *output);
