// The difference between two recipes, as edits of their compilers and flags that can be made one
// by one.
#pragma once

#include "matrix/experiment/recipe.h"

// Interned, for people to read. One side may be NULL: a flag that is only added, or only removed.
typedef struct {
    const char *from, *to;
    gboolean is_compiler;
} Edit;

typedef struct {
    GArray *edits;      // Edit
    GArray *parts;      // the second recipe in order, with what the first has in each place
    GHashTable *words;  // from the text of each side of an edit to its words
    const Recipe *cell; // borrowed
} Edits;

Edits *edits_between(const Recipe *base, const Recipe *cell);
DEFINE_FREE(Edits, edits_free, edits, parts, words)

// The base with the chosen edits made.
Recipe *edits_apply(const Edits *edits, const gboolean *chosen);
// Whether it stands for many options, as a level or a compiler does.
gboolean edit_implies_options(const Edit *edit);
