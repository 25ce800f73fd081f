// The part of a preprocessed file that some functions refer to, found by name in one step. A
// reducer would need thousands of compiles to get this far. The result is a guess, to be checked.
#pragma once

#include <glib.h>

typedef enum {
    ROOTS_AS_THEY_ARE,
    ROOTS_EXTERNAL,     // no longer static or inline, so that they are compiled without a caller
    ROOTS_WITH_CALLERS, // the functions that mention them stay too
} RootsMode;

// Names are bare: "rank", "operator[]", "~Index".
typedef struct {
    const char *const *roots;
    RootsMode mode;
    // The functions that the compiler is known to have used. Others are only declared, if they are
    // mentioned at all. With NULL, all that are mentioned keep their bodies.
    const char *const *used;
} SliceSpec;

char *slice_source(const char *source, const SliceSpec *spec);
