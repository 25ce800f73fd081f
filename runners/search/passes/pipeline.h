// A compiler's passes, as the pass search needs them. Each family has one file.
#pragma once

#include "matrix/search/trace.h"
#include "runners/builds/family.h"
#include "runners/search/part.h"

typedef struct {
    char *before, *after; // either may be NULL
    const char *listed;   // see PassRun
} PassDumps;

typedef struct PassFamily {
    // Adds an Extra that disables each pass, in the order in which they first run. Its `option` is
    // the pass's name.
    void (*list)(Parts *parts, GPtrArray *extras);
    // The flags that have `functions` dumped after every pass, by a build in `folder`. Unless
    // `pass` is NULL, it is enough to dump around that one.
    Extra *(*ask_for_dumps)(const Build *build, const char *const *functions, const char *pass,
                            const char *folder);
    void (*read_dumps)(const Build *dumped, const char *const *functions, Trace *trace);
    // Replaces the dumps of a pass's change, which `skipped` others precede, with fuller ones.
    void (*enlarge_dumps)(Parts *parts, const char *pass, guint skipped, const char *folder,
                          PassDumps *dumps);
    // A regular expression for the passes at which a difference may only come to light, because
    // they bring in other code or stand for all that went before.
    const char *inconclusive;
} PassFamily;

static inline const PassFamily *passes_of(const Parts *parts)
{
    return parts->build->toolchain->family->passes;
}

// Takes `extra`.
static inline void passes_add(GPtrArray *extras, const char *pass, Extra *extra)
{
    extra->option = g_intern_string(pass);
    g_ptr_array_add(extras, extra);
}

// Whether one of LLVM's passes is known to run before its back end, or known to run within it.
gboolean llvm_pass_is_known_in(const char *pass, gboolean back_end);

typedef enum { STAGE_UNKNOWN, STAGE_FRONT_END, STAGE_OPTIMISER, STAGE_BACK_END } Stage;

typedef struct {
    Stage stage;
    const char *pass; // of the optimiser, interned; or NULL
    Side side;        // whose pass it is: the base's does work that the slow cell lacks
    const char *fact; // a flag of the IR without which the back end does well; or NULL
} Fault;

// Which part of a newer Clang makes a loss, by giving it the IR of the older.
// `parts` are the slow cell's. The stage is unknown where the two compilers cannot be so compared,
// and unless it has held on fresh rounds.
Fault handover_find_fault(Parts *parts);
