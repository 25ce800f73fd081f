// Parts of a finished build, done again: a compile, a link, or enough of both for a new program.
// They have the build's own flags and profile, and more flags if wanted. They take everything else
// from the build as it lies in the cache, and write nothing into it.
#pragma once

#include "runners/builds/calls.h"

// One source as one call compiled it.
typedef struct {
    const Call *call;
    const char *source; // as the call spells it
    char *path;         // of the source; absolute
    char *object;       // absolute; NULL when the call also linked
} Unit;

typedef struct {
    const Build *build;
    GPtrArray *calls; // Call
    GPtrArray *units; // Unit, in the order of the build
} Replay;

// Borrows `build`.
Replay *replay_new(const Build *build);
DEFINE_FREE(Replay, replay_free, units, calls)
// Whether its source is `file`, as debug information names it; `file` may be NULL.
gboolean unit_is_file(const Unit *unit, const char *file);
// The first such Unit. NULL for a header.
const Unit *units_find(const GPtrArray *units, const char *file);
// Its counterpart of a unit of the `other` build; or NULL.
const Unit *replay_find_same(const Replay *replay, const Replay *other, const Unit *unit);

// The call that compiles `unit` to `output`: an object, unless `extra` has -S or -E. NULL when this
// compiler would then lose the unit's profile. `extra` comes last, and may be NULL. Give a dump its
// own path, or GCC writes it into the build.
Call *replay_compile(const Replay *replay, const Unit *unit, const char *const *extra,
                     const char *output);
// Runs that call now, and returns what it printed. NULL when it fails. Without `error` it is a
// query, which a request to stop does not end.
char *replay_compile_now(const Replay *replay, const Unit *unit, const char *const *extra,
                         const char *output, GError **error);
// The same, as a query, for one of the build's links.
char *replay_link_now(const Replay *replay, const Call *link, const char *const *extra,
                      const char *output);

// What is to differ in the finished build's links. All but `replay` may be left out.
struct Replacement {
    const Replay *replay;
    GHashTable *objects; // from a Unit to the path of an object to link in its place
    // Objects that LTO has generated. They take the place of all the kept ones, or else of those
    // with the same functions.
    char **generated;
    gboolean generates_all;
    char **link_flags;    // for every link
    const char *product;  // the program or library that takes `generated`, and archives' members
    guint shift_bytes;    // of padding before the code
    gboolean repeats_lto; // rather than link the objects that it kept
};

// A digest of what it makes, but for the shift.
char *replacement_key(const Replacement *change);

// These plan a build that comes from build_new_replay. They fail it if it cannot be made.

// One more phase, which compiles `unit` to `output`. It reads `ir`, if given, for the source.
void replay_add_compile(Build *build, const Replay *replay, const Unit *unit,
                        const char *const *flags, const char *ir, const char *output);
// A program that can be run: the links of the build's own libraries, and its own.
void replay_plan_program(Build *build, const Replacement *change);
// Only the link of `product`. Returns its step, or NULL.
BuildStep *replay_plan_product(Build *build, const Replacement *change);
