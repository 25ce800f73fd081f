// How often each source line ran, estimated from where samples fell, in the shape that compilers
// read: lines count from the start of their function, and inlined bodies nest in their callers.
#pragma once

#include "matrix/owner.h"
#include "runners/binary/object.h"

// A function, a call that was inlined, or a line.
typedef struct {
    const char *symbol;         // interned; NULL for a line
    guint offset;               // its line in its caller, less that one's first
    guint discriminator;        // tells apart the blocks of one line
    guint64 count;              // of a line, or of the entry of a whole function
    GPtrArray *lines, *inlined; // Body
} Body;

// One without a symbol, in which the whole functions are to stand as if inlined.
Body *body_new(void);
DEFINE_FREE(Body, body_free, lines, inlined)
// Of its lines, and of all that is inlined in it.
guint64 body_total(const Body *body);

// `samples` takes an address to how many fell on it. `discriminates` keeps the blocks of a line
// apart, by LLVM's encoding. Returns how many samples were in functions with line information.
guint line_counts_add(Body *program, Object *object, GHashTable *samples, gboolean discriminates);
