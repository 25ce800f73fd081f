// Which source function an address belongs to, inlined code included. The adapter for libdw,
// whose own look-ups (dwarf_getscopes, dwfl_module_addrdie) miss LTO and Clang units: this indexes
// the units by their ranges and walks down from each function instead.
#pragma once

#include "runners/binary/image.h"

typedef struct Frames Frames;

// Interned strings.
typedef struct {
    const char *name;
    const char *file; // relative to the root, or else to where it was compiled, if below that
} SourceFunction;

// Borrows both; `root` may be NULL. NULL when the image has no debug information.
Frames *frames_open(const Image *image, const char *root);
void frames_free(Frames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frames, frames_free)

// `host` is the function whose body holds the address, and `innermost` the one it was written in.
gboolean frames_find(Frames *frames, guint64 address, SourceFunction *host,
                     SourceFunction *innermost);
// `file` is interned, and spelled as a function's is.
gboolean frames_line(Frames *frames, guint64 address, const char **file, int *line);
