// What part.c, which plans the parts, shares with part_link.c.
#pragma once

#include "matrix/search/code.h"
#include "runners/search/part.h"

typedef enum { UNCHECKED, FIT_FOR_NOTHING, FIT_TO_SCREEN, FIT_TO_RUN } Fitness;

typedef struct {
    Fitness fitness;
    const char *code; // without an extra flag
    double distance;  // of that from the other side's
    Needs needs;
} Part;

typedef struct PartsState {
    Part parts[PART_WHOLE];
    Fitness relink; // of the objects as they are
    Code *goal;     // the other side's
    char *product;
    char **identity; // all that the parts depend on
    GPtrArray *replacements;
} PartsState;

static inline gboolean parts_have_lto(const Parts *parts)
{
    return parts->build->recipe->lto != LTO_OFF;
}

gboolean parts_exist(const Parts *parts, PartSize size);
char *parts_folder_of_ir(const Parts *parts);
// From each of the first `count` units to its object in `folder`.
GHashTable *parts_objects_in(const Parts *parts, const char *folder, guint count);
// Unless the screen, or an earlier search, has left it made.
gboolean parts_make(const Parts *parts, Build *build);
// NULL when the build failed, or lacks the functions.
Code *parts_read_code(const Parts *parts, const Build *build);
// Parses the files or, under LTO, takes the watched functions out of what the link has optimised.
gboolean parts_make_ir(const Parts *parts);
