// The parts of one side's finished build that hold the watched code. A flag is screened by making
// only such a part again, with the build's own profile. Its trial is then a plain link of those
// very objects with all the others as they were kept. A proof is always of a whole build.
#pragma once

#include "matrix/search/code.h"
#include "matrix/search/extra.h"
#include "runners/builds/replay.h"
#include "runners/search/search.h"

// The `code` of an extra flag that changes nothing.
#define CODE_AS_BUILT g_intern_static_string("as built")

typedef struct {
    Search *search;
    Side side;
    const Build *build; // the finished one
    Replay *replay;
    GPtrArray *units; // Unit: those with the watched code, the chief first
    struct PartsState *state;
} Parts;

Parts *parts_new(Search *search, Side side);
void parts_free(Parts *parts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parts, parts_free)

// Whether that part, made again as it is, has the measured code. Each is checked once, and
// later searches find what that has made.
gboolean parts_check(Parts *parts, PartSize size);
// The smallest that passes and takes any flag; PART_WHOLE for none.
PartSize parts_for_any_flag(Parts *parts);
// Whether the flag can be given to PART_IR, if that passes.
gboolean parts_ir_takes(const Parts *parts, const Extra *extra);
// Whether a flag that changes nothing in that part may yet do so in a larger one.
gboolean parts_may_miss(const Parts *parts, PartSize size);

// Plans `extra->part` with the flag. The part must have been checked.
Build *parts_plan(const Parts *parts, const Extra *extra);
// Sets the flag's `code` and `distance` from such a build, once it is finished.
void parts_read(const Parts *parts, const Build *build, Extra *extra);
// Both, now. With `ir`, a folder that has NUMBER.o for each unit, the sources are not read.
void parts_screen(Parts *parts, Extra *extra, const char *ir);
// Sets the flag's `replacement`, unless only a whole build can try it.
void parts_link(Parts *parts, Extra *extra);
// The side's recipe with a flag that no screen has seen, and with a replacement if one will do. It
// borrows from `parts`.
Recipe *parts_recipe(Parts *parts, Extra *extra);

// Plans only the chief function's code, for what the compiler prints or dumps when given `asking`.
// `extra` may be NULL. With `in_back_end`, Clang's optimiser is not asked, where that can be
// helped.
Build *parts_plan_dumps(Parts *parts, const Extra *extra, const Extra *asking, gboolean in_back_end,
                        const char *folder);
// Carries out builds, of which `second` may be NULL. FALSE unless they work.
gboolean parts_run(const Parts *parts, Build *first, Build *second);

// What part.c, which plans the parts, shares with part_link.c.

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
