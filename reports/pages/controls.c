// What a maintainer asks before believing a loss: is it alignment, and is it there in other
// contexts?
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED = 5 };

// What a layout check that was made has shown.
static const char *say_check(const Page *page, const Comparison *comparison)
{
    const Layout *layout = &comparison->layout;
    if (layout->state == LAYOUT_EXPLAINS)
        return "It does not survive the layout check";
    if (layout->state == LAYOUT_UNDECIDED)
        return layout->could_settle &&
                       !comparison_is_open_loss(page->analysis->assessment, comparison)
                   ? "The layout check rules out a loss past the threshold"
                   : "The layout check left it open whether this is alignment luck";
    if (comparison_is_mostly_layout(comparison))
        return "Most of this is alignment, but not all";
    return layout->at_every_shift ? "It survives the layout check"
                                  : "It holds on average, but depends on where the code lies";
}

const char *say_layout(const Page *page, const Comparison *comparison)
{
    Document *document = page->document;
    const Layout *layout = &comparison->layout;
    if (layout->state >= LAYOUT_UNDECIDED)
        return say(document,
                   "%s: with both sides shifted by 0 to %d bytes the difference averages %s, and "
                   "runs from %s to %s over the shifts.",
                   say_check(page, comparison), (SHIFT_COUNT - 1) * SHIFT_STEP_BYTES,
                   say_estimate(document, &layout->average), say_ratio(document, layout->min),
                   say_ratio(document, layout->max));
    if (layout->state == LAYOUT_IMPOSSIBLE)
        return say(document,
                   "Alignment luck can do this much, and the layout check could not be made: %s.",
                   layout->problem);
    return comparison_may_be_luck(page->analysis, comparison)
               ? "Alignment luck can do this much, and this pair had no layout check."
               : NULL;
}

// The same step in the context that differs from `comparison`'s on one axis; NULL if unmeasured.
static const Comparison *sibling_of(const Page *page, const Comparison *comparison, guint axis,
                                    int level)
{
    const int base =
        grid_find_with(page->analysis->results->grid, comparison->pair.base, axis, level);
    const int cell =
        grid_find_with(page->analysis->results->grid, comparison->pair.cell, axis, level);
    return base == NO_INDEX || cell == NO_INDEX
               ? NULL
               : assessment_find(page->analysis->assessment, (guint)base, (guint)cell);
}

// What becomes of the loss when one other axis is changed, in the order in which it is told.
typedef enum {
    FATE_ABSENT,
    FATE_HIDDEN, // there is no gap, but only because the fast side is slow too
    FATE_SMALLER,
    FATE_PRESENT,
    FATE_UNCHANGED, // the very same binaries, so it is no second sighting
    FATE_OPEN,
    FATE_UNMEASURED,
    FATE_COUNT,
} Fate;

static const char *const fate_texts[FATE_COUNT] = {
    [FATE_ABSENT] = "there is no such loss",
    [FATE_HIDDEN] = "there is no such gap, but both sides are slow there",
    [FATE_SMALLER] = "it is much smaller",
    [FATE_PRESENT] = "the gap is there too",
    [FATE_UNCHANGED] = "both binaries stay the same",
    [FATE_OPEN] = "it is not settled",
    [FATE_UNMEASURED] = "it was not measured",
};

typedef struct {
    Block *levels[FATE_COUNT];
    double least_hidden, most_hidden; // those cells over the fast side of the loss
} Fates;

static double over_fast_side(const Assessment *assessment, const Comparison *loss, guint cell)
{
    return assessment->relative[cell] / assessment->relative[loss->pair.base];
}

static Fate fate_of(const Assessment *assessment, const Comparison *loss, const Comparison *sibling)
{
    if (!sibling)
        return FATE_UNMEASURED;
    const guint *twins = assessment->twins;
    if (twins[sibling->pair.base] == twins[loss->pair.base] &&
        twins[sibling->pair.cell] == twins[loss->pair.cell])
        return FATE_UNCHANGED;
    if (comparison_shares_finding(loss, sibling))
        return FATE_PRESENT;
    const Showing showing = comparison_showing(sibling);
    if (showing == SHOWS_DOUBT && !comparison_is_much_smaller(loss, sibling))
        return FATE_OPEN;
    const double best = fmin(over_fast_side(assessment, loss, sibling->pair.base),
                             over_fast_side(assessment, loss, sibling->pair.cell));
    if (log(best) > loss->judgement.estimate.mean / 3)
        return assessment_judge(assessment, loss->pair.base, sibling->pair.base).low > 1
                   ? FATE_HIDDEN
                   : FATE_OPEN;
    return showing == SHOWS_LOSS ? FATE_SMALLER : FATE_ABSENT;
}

static void note_fate(const Page *page, Fates *fates, const Comparison *loss, guint axis, int level)
{
    const Assessment *assessment = page->analysis->assessment;
    const Comparison *sibling = sibling_of(page, loss, axis, level);
    const Fate fate = fate_of(assessment, loss, sibling);
    const char *name = say_level(page, axis, level);
    if (fate == FATE_SMALLER || (fate == FATE_HIDDEN && comparison_is_regression(sibling)))
        name = say(page->document, "%s (%s)", name,
                   say_ratio(page->document, sibling->judgement.ratio));
    block_add(fates->levels[fate], name);
    if (fate != FATE_HIDDEN)
        return;
    const double base = over_fast_side(assessment, loss, sibling->pair.base),
                 cell = over_fast_side(assessment, loss, sibling->pair.cell);
    fates->least_hidden = fmin(fates->least_hidden, fmin(base, cell));
    fates->most_hidden = fmax(fates->most_hidden, fmax(base, cell));
}

static const char *say_with(Document *document, const Block *levels)
{
    const char *names = block_join(levels, "or", MOST_NAMED);
    if (strcmp(names, code(document, "lto=off")) == 0)
        return "Without LTO";
    return strcmp(names, code(document, "pgo=off")) == 0 ? "Without PGO"
                                                         : say(document, "With %s", names);
}

const char *say_controls(const Page *page, const Comparison *loss)
{
    Document *document = page->document;
    const Grid *grid = page->analysis->results->grid;
    if (!comparison_is_regression(loss))
        return NULL;
    Fates fates = {.least_hidden = NAN, .most_hidden = NAN};
    for (Fate fate = 0; fate < FATE_COUNT; fate++)
        fates.levels[fate] = document_draft(document);
    for (guint axis = 0; axis < grid->axes->len; axis++)
        for (int level = 0; level < (int)grid_axis(grid, axis)->levels->len; level++)
            if ((int)axis != loss->pair.axis &&
                level != grid_cell(grid, loss->pair.cell)->levels[axis])
                note_fate(page, &fates, loss, axis, level);

    const char *hidden = say(document, ": %s against the fast side here",
                             say_range(document, fates.least_hidden, fates.most_hidden));
    const char *text = NULL;
    for (Fate fate = 0; fate < FATE_COUNT; fate++)
        if (!block_is_empty(fates.levels[fate]))
            text = say_both(document, text,
                            say(document, "%s %s%s.", say_with(document, fates.levels[fate]),
                                fate_texts[fate], fate == FATE_HIDDEN ? hidden : ""));
    return text;
}
