// One change to a build's flags, and what a search has learnt of it so far.
#pragma once

#include "matrix/experiment/recipe.h"
#include "matrix/results/records.h"

// The build that an extra flag is added to.
typedef enum { SIDE_BASE, SIDE_CELL } Side;

// How much of the compiler's work an extra flag changes. The narrowest cure tells a maintainer
// most.
typedef enum {
    BREADTH_SWITCH, // one transformation or one feature of the target
    BREADTH_LIMIT,  // a threshold, which may have been moved much further than needed
    BREADTH_WIDE,   // a level, a CPU, a family of passes or the rules of arithmetic
} Breadth;

// How much of a finished build is made again for an extra flag, from the least to the most.
typedef enum {
    PART_IR,    // from LLVM's IR: the parsed files or, out of full LTO, the optimised functions
    PART_FILES, // the files and, under LTO, only their GCC partitions or ThinLTO modules
    PART_LINK,  // the files, and all of LTO
    PART_WHOLE,
} PartSize;

typedef struct {
    const char *label;  // interned; as a user would type it
    const char *option; // interned; extra flags of one option are never tried together
    char **flags;       // for every compile and the link
    char **link_flags;  // for the link alone
    Breadth breadth;
    gboolean is_riskier;  // it gives up something that the build keeps, and so is no cure
    gboolean unscreened;  // it may matter though the function's instructions stay the same
    gboolean is_profiled; // so its part is made with debug information

    // While it is screened:
    guint order, rank; // its place among all that were added, and how soon it is due
    gboolean may_wait; // it has not yet fallen back in rank
    PartSize part;

    // From the screen:
    const char *code; // interned digest of the function's code; NULL when it does not compile
    double distance;  // of that code from the other side's: 0 for alike, 1 for as far as it began
    const Replacement *replacement; // borrowed: the link that tries it; NULL for a whole build

    // From a race:
    Status status; // pending until then
    double share;  // of the gap between the two sides that it closes, on a log scale; or NAN
} Extra;

// Copies both lists, of which either may be NULL.
Extra *extra_new(const char *const *flags, const char *const *link_flags);
// From the flags as a user types them; NULL when their quotes do not match.
Extra *extra_from_text(const char *text);
// From the label of one that was fitted to a build, less what took it to that build's link.
Extra *extra_from_label(const char *label);
DEFINE_FREE(Extra, extra_free, flags, link_flags)

// A copy of `recipe` with the extra flag added.
Recipe *extra_apply(const Extra *extra, const Recipe *recipe);
// The same with its replacement.
Recipe *extra_apply_for_trial(const Extra *extra, const Recipe *recipe);

// Extra; it frees them.
GPtrArray *extras_new(void);
// All of them at once.
Extra *extras_join(Extra *const *extras, guint count);

// Its code is so like the other side's that it goes to its proof without a trial.
static inline gboolean extra_gives_other_code(const Extra *extra)
{
    const double nearest_unlike = 0.1;
    return extra->code && extra->distance <= nearest_unlike;
}

static inline Side side_other(Side side)
{
    return side == SIDE_BASE ? SIDE_CELL : SIDE_BASE;
}
