// Which source function an address belongs to, inlined code included. The adapter for libdw,
// whose own look-ups (dwarf_getscopes, dwfl_module_addrdie) miss LTO and Clang units: this indexes
// the units by their ranges and walks down from each function instead.
#pragma once

#include "runners/binary/image.h"

typedef struct Frames Frames;

// Interned strings.
typedef struct {
    const char *name;
    const char *file; // from the root or, failing that, from where the program was compiled
} SourceFunction;

// Borrows both; `root` may be NULL. NULL when the image has no debug information.
Frames *frames_open(Image *image, const char *root);
void frames_free(Frames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frames, frames_free)

// One function of those that were inlined into each other at an address. Interned strings.
typedef struct {
    const char *name, *file; // as in a SourceFunction
    const char *call_file;   // where the one before it called it; NULL when unknown
    int call_line;
    guint call_discriminator;
    const char *symbol; // as the linker would have it
    int first_line;
    gboolean is_system;  // it is from a header of the system's or the compiler's
    gboolean is_wrapper; // such a one that is meant not to be seen: an intrinsic, a checked memcpy
} InlineFrame;

typedef struct {
    Span span;
    guint function; // an index
} FunctionSpan;

gboolean frames_cover(const Frames *frames, guint64 address);
// InlineFrame: first the one whose body holds the address, last the one that it was written in.
// None where nothing is known.
GArray *frames_chain(Frames *frames, guint64 address);
// FunctionSpan, by address: all the code of these SourceFunctions, inlined or not. One without a
// file may be in any. It reads all the debug information.
GArray *frames_find_code(Frames *frames, const GArray *functions);
// What tells apart the blocks of one line; 0 for none.
guint frames_discriminator(Frames *frames, guint64 address);
// `file` is interned, and spelled as a function's is.
gboolean frames_line(Frames *frames, guint64 address, const char **file, int *line);
