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

typedef struct {
    const char *file; // interned, and spelled as a function's is; NULL when unknown
    int line;
    guint discriminator; // tells apart the blocks of one line; 0 for none
} SourceLine;

// One function of those that were inlined into each other at an address. Interned strings.
typedef struct {
    const char *name, *file; // as in a SourceFunction
    SourceLine call;         // where the one before it called it
    const char *symbol;      // as the linker would have it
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
SourceLine frames_line(Frames *frames, guint64 address);
