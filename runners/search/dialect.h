// What a search must know of a compiler family's options. One file in dialects/ for each.
#pragma once

#include "matrix/search/edits.h"
#include "matrix/search/extra.h"
#include "matrix/search/hints.h"
#include "runners/builds/family.h"

typedef struct Dialect {
    const Hint *hints;
    // Adds an Extra for each other setting of each option that the compiler lists, if it is worth
    // trying on this machine.
    void (*list)(const Build *build, GPtrArray *extras);
    // GccOption: the options in force. NULL for a family that does not say.
    GArray *(*in_force)(const Recipe *recipe);
    // The link flags by which `flags` reach an LTO link. NULL where the driver sees to it.
    char **(*for_lto_link)(const char *const *flags);
    // Cuts an LTO link short, so that it generates little more than the code of `names`.
    void (*shorten_link)(Build *build, BuildStep *link, const char *const *names);
    const char *stale_profile;    // in a message that a function no longer fits its profile
    const char *partial_training; // what stands in for -fprofile-partial-training, if anything
    guint group_size;             // about as many extra flags as hold one that changes a function
} Dialect;

static inline const Dialect *dialect_of(const Toolchain *toolchain)
{
    return toolchain->family->dialect;
}

// A copy of `extra` with the link flags that it needs in `build`.
Extra *dialect_fit(const Build *build, const Extra *extra);
// The option of LLVM's that `flag`, which may be NULL, gives to the build's LTO link; or NULL.
char *dialect_link_option(const Build *build, const char *flag);
// Edit: each option whose value in force differs between the two; none where the family does not
// say.
GArray *dialect_differences(const Dialect *dialect, const Recipe *from, const Recipe *to);
// What the build's compiler prints when given `more`; "" when that fails.
char *dialect_ask(const Build *build, const char *const *more);
// Adds an Extra for each OptionValue, with the words of `before` ahead of its flag, unless a
// regular expression says that its option is `unwanted`.
void dialect_add_values(GPtrArray *extras, const GArray *values, const char *const *before,
                        const char *unwanted);
