// What a compiler's passes did to some functions, in order, and where two such runs part.
#pragma once

#include "matrix/owner.h"

// One run of a pass. The texts belong to the Trace, and are NULL when it changed nothing.
typedef struct {
    const char *pass;           // interned
    const char *before, *after; // `before` may be NULL anyway
    guint digest;               // of `after`, without the numbers that other functions shift
    const char *listed;         // of LLVM: the pass as the dump calls it; interned
} PassRun;

// What a pass left of a function that is not followed. The strings are interned.
typedef struct {
    const char *pass, *function;
    guint digest;
} OtherRun;

typedef struct {
    GArray *runs; // PassRun
    GStringChunk *texts;
    GHashTable *latest; // from a function's name, interned, to the place of its last change
    GArray *others;     // OtherRun
} Trace;

Trace *trace_new(void);
DEFINE_FREE(Trace, trace_free, runs, texts, latest, others)

// Adds a run that left `function` as `text`, or for NULL as it was. Only the part from `code` on,
// which points into `text`, is compared.
void trace_add(Trace *trace, const char *pass, const char *function, const char *text,
               const char *code);
void trace_add_other(Trace *trace, const char *pass, const char *function, const char *code);
// Adds the runs in what LLVM prints under -print-changed.
void trace_add_llvm(Trace *trace, const char *printed);

// The first run that does something else in the two traces, from `a` if that has it. NULL when
// there is none, or no telling which.
const PassRun *trace_find_difference(const Trace *a, const Trace *b);
// Interned: each pass at which one of the other functions first differs.
GPtrArray *trace_list_other_differences(const Trace *a, const Trace *b);
// The first run of `pass` that changed anything, after `skipped` others; or NULL.
const PassRun *trace_find_change(const Trace *trace, const char *pass, guint skipped);

// Whether two names are of one pass. GCC numbers its runs, as in tree-slp1 and tree-slp2.
gboolean passes_are_same(const char *a, const char *b);
// The name that LLVM's options take for a pass that its listings call by class, such as
// "SimplifyCFGPass", or by description and name. Interned.
const char *llvm_pass_name(const char *listed);
// Interned: each pass that LLVM has listed under -opt-bisect-limit, once.
GPtrArray *llvm_list_passes(const char *printed);
