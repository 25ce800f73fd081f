// A compiler's passes, as the pass search needs them. Each family has one file.
#pragma once

#include "runners/builds/family.h"
#include "runners/search/screen.h"

typedef struct {
    const char *name; // interned; as the compiler's own options take it
    Extra *without;   // keeps it from its work
    Extra *with;      // for a stop, the same but for this one step; else NULL
    long step;        // for a stop, its number
} Pass;

// One side of a search.
typedef struct {
    const Build *build;
    Screen *screen;
    const char *const *functions; // the assembler names of the hot ones, the chief first
    const char *scratch;          // a folder to empty and work in
} Pipeline;

typedef struct {
    char *before, *after; // either may be NULL
    const char *ending;   // for their files
} PassDumps;

typedef struct PassFamily {
    // Adds each pass, in the order in which they first run.
    void (*list)(const Pipeline *pipeline, GPtrArray *passes);
    // Adds each step that changes the hot function, as a place to stop optimising. May be NULL.
    void (*list_stops)(const Pipeline *pipeline, GPtrArray *stops);
    // Of a pass that runs several times, names the run that matters. May be NULL.
    void (*narrow)(const Pipeline *pipeline, Pass *pass);
    PassDumps (*dump)(const Pipeline *pipeline, const Pass *pass, const char *function);
} PassFamily;

static inline const PassFamily *pipeline_family(const Pipeline *pipeline)
{
    return pipeline->build->toolchain->family->passes;
}

// Pass; it frees them.
GPtrArray *pass_list_new(void);
// Takes `without`.
Pass *pass_list_add(GPtrArray *passes, const char *name, Extra *without);
