// The difference between two compiler commands, as edits that can be made one by one.
#pragma once

#include <glib.h>

// Shell text, interned. One side may be NULL: a flag that is only added, or only removed.
typedef struct {
    const char *from, *to;
    gboolean is_compiler;
} Edit;

typedef struct {
    GArray *edits; // Edit
    GArray *parts; // the second command in order, with what the first has in each place
} Edits;

// Each is a compiler and its flags, as an Outcome has them.
Edits *edits_between(const char *base, const char *cell);
void edits_free(Edits *edits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_free)

// The base with the chosen edits made.
char *edits_apply(const Edits *edits, const gboolean *chosen);
// Its flags, without the compiler.
char *command_flags(const char *command);
