// What is known to bear on each kind of cause. It orders the search for a cure, and never bounds
// it.
#pragma once

#include "matrix/diagnosis/cause.h"
#include "matrix/families.h"

// With the kinds: see Extra. Such a hint is tried for its own kinds alone.
#define UNSCREENED (1U << CAUSE_KIND_COUNT)
G_STATIC_ASSERT(CAUSE_KIND_COUNT < 8 * sizeof(guint));

typedef struct {
    guint kinds; // a bit for each CauseKind
    const char *flags;
} Hint;

// Each ends with NULL flags. Of two that do the same, the narrower comes first. Not every version
// of a compiler has every one.
extern const Hint gcc_hints[], clang_hints[];
// Those that bring their kind of change about, in a build that lacks it.
const Hint *hints_that_make(FamilyId family);

// A regular expression for the names of options that may bear on these kinds of cause, or on a pass
// of this name, which may be NULL. NULL when there is nothing to go by.
char *hints_name_pattern(guint kinds, const char *pass);
