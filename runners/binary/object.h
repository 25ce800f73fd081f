// One file that a run had in memory, and what each address in it is called.
#pragma once

#include "matrix/owner.h"
#include "matrix/results/records.h"
#include "runners/binary/frames.h"
#include "runners/binary/linkage.h"

// What counts as the cell's own code.
typedef struct {
    const char *exe;
    const char *link_map; // what its linker wrote about it, or NULL
    const char *tree;     // a project's copy, all of whose binaries are the cell's; or NULL
    const char *root;     // source files are named relative to this; may be NULL
} Program;

typedef struct {
    const char *path, *name; // interned
    gboolean is_program;
    gboolean is_static; // it holds the C library too
    Image *image;       // NULL for the kernel and the like
    Frames *frames;     // NULL without debug information
    Linkage *linkage;   // read at the first need
    GArray *cold;       // Span
    GHashTable *chains; // an address to what object_chain gave
} Object;

// Borrows the program's root.
Object *object_open(const char *path, const Program *program);
DEFINE_FREE(Object, object_close, chains, (linkage, linkage_free), (frames, frames_free),
            (image, image_free), cold)

// Borrowed; only for an object with an image.
const Linkage *object_linkage(Object *object);
// Where an offset in the file lies, as its symbols count.
guint64 object_address(const Object *object, guint64 offset);
// Borrowed; NULL when none covers it.
const Symbol *object_symbol(Object *object, guint64 address);
// Whether the program's authors wrote it, as opposed to a stub or a runtime library linked in.
gboolean object_is_own_code(Object *object, guint64 address);
// Borrowed InlineFrame, as frames_chain gives them, but at least one: the symbol if need be.
const GArray *object_chain(Object *object, guint64 address);
// Which frame of a chain the instruction counts for: the innermost that is no wrapper. One that
// `calls_out` of the program passes over all from the system's headers, as far as there is another.
guint chain_owner(const GArray *chain, gboolean calls_out);
// Its line in that frame. `file` is interned.
gboolean object_line(Object *object, guint64 address, gboolean calls_out, const char **file,
                     int *line);
// A row without samples, whose strings are interned.
ProfileRow object_describe(Object *object, guint64 address, gboolean calls_out);
