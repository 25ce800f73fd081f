// What the report opens with: one paragraph for each cause.
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_FINDINGS = 6, MOST_WITH_FUNCTIONS = 3, MOST_NAMED = 5 };

static const Grid *grid_of(const Page *page)
{
    return page->analysis->results->grid;
}

static int level_at(const Page *page, guint cell, guint axis)
{
    return grid_cell(grid_of(page), cell)->levels[axis];
}

// "pgo=on is 57% slower (54 to 60)". That it is against "off" goes without saying.
static const char *say_step(const Page *page, const Comparison *comparison, gboolean at_most)
{
    const guint axis = (guint)comparison->pair.axis;
    const int from = level_at(page, comparison->pair.base, axis);
    const gboolean obvious = strcmp(grid_level_name(grid_of(page), axis, from), "off") == 0;
    return say(page->document, "%s is %s%s%s%s%s",
               say_level(page, axis, level_at(page, comparison->pair.cell, axis)),
               at_most ? "up to " : "", say_change(page, &comparison->judgement), say_metric(page),
               obvious ? "" : " than ", obvious ? "" : say_level(page, axis, from));
}

// Whether one figure would misdescribe some of the comparisons that the cause covers.
static gboolean varies(const Cause *cause)
{
    const Judgement *strongest = &cause->strongest->judgement;
    const Estimate *smallest = &cause->smallest->judgement.estimate;
    return fabs(smallest->mean) < comparison_strength(cause->strongest) &&
           fabs(smallest->mean) < 0.8 * fabs(strongest->estimate.mean);
}

static const char *say_cause(const Page *page, const Cause *cause)
{
    const char *conditions = say_conditions(page, cause);
    return say(page->document, "%s%s%s", say_step(page, cause->strongest, varies(cause)),
               *conditions ? " when " : "", conditions);
}

static const char *say_variation(const Page *page, const Cause *cause)
{
    if (!varies(cause))
        return NULL;
    return say(page->document, "That figure is for %s; the smallest is %s, for %s.",
               say_cell(page, cause->strongest->pair.cell),
               say_ratio(page->document, cause->smallest->judgement.ratio),
               say_cell(page, cause->smallest->pair.cell));
}

static const char *say_layout(const Page *page, const Comparison *comparison)
{
    Document *document = page->document;
    const Layout *layout = &comparison->layout;
    const char *figures =
        say(document,
            "with both sides shifted by 0 to %d bytes the difference averages %s (%s), and runs "
            "from %s",
            (SHIFT_COUNT - 1) * SHIFT_STEP_BYTES, say_ratio(document, layout->average.ratio),
            say_bounds(document, &layout->average),
            say(document, "%s to %s over the shifts", say_ratio(document, layout->min),
                say_ratio(document, layout->max)));
    switch (layout->state) {
    case LAYOUT_NOT_NEEDED:
        return NULL;
    case LAYOUT_IMPOSSIBLE:
        return say(document,
                   "Alignment luck can do this much, and the layout check could not be made: %s.",
                   layout->problem);
    case LAYOUT_UNCHECKED:
        return "Alignment luck can do this much, and measuring ended before the layout check.";
    case LAYOUT_UNDECIDED:
        return say(document, "The layout check left it open whether this is alignment luck: %s.",
                   figures);
    case LAYOUT_SURVIVES:
        if (fabs(layout->average.estimate.mean) < fabs(comparison->judgement.estimate.mean) / 2)
            return say(document, "Most of this is alignment, but not all: %s.", figures);
        return say(document, "It survives the layout check: %s.", figures);
    case LAYOUT_EXPLAINS:
        return say(document, "It does not survive the layout check: %s.", figures);
    }
    return NULL;
}

// The same step in the context that differs from `comparison`'s on one axis; NULL if unmeasured.
static const Comparison *sibling_of(const Page *page, const Comparison *comparison, guint axis,
                                    int level)
{
    const int base = grid_find_with(grid_of(page), comparison->pair.base, axis, level);
    const int cell = grid_find_with(grid_of(page), comparison->pair.cell, axis, level);
    return base == NO_INDEX || cell == NO_INDEX
               ? NULL
               : assessment_find(page->analysis->assessment, (guint)base, (guint)cell);
}

typedef struct {
    GPtrArray *absent, *smaller, *present, *open;
} Contexts;

static void sort_sibling(const Page *page, const Contexts *contexts, const Comparison *strongest,
                         guint axis, int level)
{
    const Comparison *sibling = sibling_of(page, strongest, axis, level);
    if (!sibling)
        return;
    const char *name = say_level(page, axis, level);
    const Showing showing = comparison_showing(sibling);
    if (comparison_shares_cause(strongest, sibling))
        g_ptr_array_add(contexts->present, (gpointer)name);
    else if (showing == SHOWS_LOSS)
        g_ptr_array_add(contexts->smaller,
                        (gpointer)say(page->document, "%s (%s)", name,
                                      say_ratio(page->document, sibling->judgement.ratio)));
    else if (showing == SHOWS_DOUBT && !comparison_is_much_smaller(strongest, sibling))
        g_ptr_array_add(contexts->open, (gpointer)name);
    else
        g_ptr_array_add(contexts->absent, (gpointer)name);
}

static const char *say_absence(const Page *page, const GPtrArray *absent)
{
    Document *document = page->document;
    if (absent->len == 1 && strcmp(absent->pdata[0], code(document, "lto=off")) == 0)
        return "Without LTO there is no such loss. ";
    if (absent->len == 1 && strcmp(absent->pdata[0], code(document, "pgo=off")) == 0)
        return "Without PGO there is no such loss. ";
    return absent->len ? say(document, "With %s there is no such loss. ",
                             say_list(document, absent, "or", MOST_NAMED))
                       : "";
}

// The controls that a maintainer would ask for: each other axis changed alone.
static const char *say_contexts(const Page *page, const Cause *cause)
{
    Document *document = page->document;
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    g_autoptr(GPtrArray) smaller = g_ptr_array_new();
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint axis = 0; axis < grid_of(page)->axes->len; axis++)
        for (int level = 0;
             axis != cause->step->axis && level < (int)grid_axis(grid_of(page), axis)->levels->len;
             level++)
            if (level != level_at(page, cause->strongest->pair.cell, axis))
                sort_sibling(page, &(Contexts){absent, smaller, present, open}, cause->strongest,
                             axis, level);

    g_autoptr(GString) text = g_string_new(say_absence(page, absent));
    if (smaller->len)
        g_string_append_printf(text, "It is much smaller with %s. ",
                               say_list(document, smaller, "or", MOST_NAMED));
    if (present->len)
        g_string_append_printf(text, "The gap is there with %s too. ",
                               say_list(document, present, "or", MOST_NAMED));
    if (open->len)
        g_string_append_printf(text, "With %s it is not settled. ",
                               say_list(document, open, "or", MOST_NAMED));
    return text->len ? say(document, "%s", g_strchomp(text->str)) : NULL;
}

// The same cause seen along its own axis, or else along the others that it needs.
static const char *say_echoes(const Page *page, const Cause *cause, gboolean on_own_axis)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < cause->echoes->len; i++) {
        const Comparison *echo = cause->echoes->pdata[i];
        const guint axis = (guint)echo->pair.axis;
        if ((axis == cause->step->axis) != on_own_axis)
            continue;
        g_ptr_array_add(
            parts, (gpointer)(on_own_axis ? say_step(page, echo, FALSE)
                                          : say(page->document, "%s than with %s",
                                                say_change(page, &echo->judgement),
                                                say_level(page, axis,
                                                          level_at(page, echo->pair.base, axis)))));
    }
    if (parts->len == 0)
        return NULL;
    return say(page->document, "%s %s.", on_own_axis ? "Likewise," : "That combination is also",
               say_list(page->document, parts, "and", MOST_WITH_FUNCTIONS));
}

static const char *say_regression(const Page *page, const Cause *cause)
{
    return say(page->document, "%s %s.", tone(page->document, TONE_BAD, "Regression:"),
               say_cause(page, cause));
}

static const char *say_luck(const Page *page, const Cause *cause)
{
    return say(page->document,
               "%s as built, %s, but only because of where the code happens to lie.",
               tone(page->document, TONE_PLAIN, "Alignment luck, not a regression:"),
               say_cause(page, cause));
}

static guint count_showing(const Page *page, Showing showing)
{
    guint count = 0;
    for (guint i = 0; i < page->analysis->assessment->comparisons->len; i++) {
        const Comparison *comparison = assessment_comparison(page->analysis->assessment, i);
        count += comparison->pair.neighbours &&
                 (showing == SHOWING_COUNT || comparison_showing(comparison) == showing);
    }
    return count;
}

// The largest difference that is no regression for want of being between neighbours, or by luck.
static const Comparison *find_other_change(const Page *page)
{
    const Comparison *largest = NULL;
    for (guint i = 0; i < page->analysis->assessment->comparisons->len; i++) {
        const Comparison *comparison = assessment_comparison(page->analysis->assessment, i);
        if (verdict_is_change(comparison->judgement.verdict) &&
            (!largest || comparison_strength(comparison) > comparison_strength(largest)))
            largest = comparison;
    }
    return largest;
}

static const char *say_label(const Page *page, Tone kind, const char *label)
{
    const gboolean any_failed = failures_headline(page, TRUE) || failures_headline(page, FALSE);
    return tone(
        page->document, kind,
        say(page->document, "%s%s:", label, any_failed ? " among the cells that work" : ""));
}

static const char *say_no_regression(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Assessment *assessment = analysis->assessment;
    const guint open = count_showing(page, SHOWS_DOUBT), all = count_showing(page, SHOWING_COUNT);
    const char *label = say_label(page, open ? TONE_PLAIN : TONE_GOOD,
                                  open ? "No regression found" : "No regression");
    const char *doubt = say(document, "%u of %s between neighbours %s inconclusive", open,
                            say_number_of(document, all, "comparison"), open == 1 ? "is" : "are");
    const Comparison *other = find_other_change(page);
    if (assessment->comparisons->len == 0)
        return say(document, "%s %s.", say_label(page, TONE_PLAIN, "Nothing to compare"),
                   assessment->baseline == NO_INDEX ? "no cell has run" : "only one cell ran");
    if (assessment->races == 0)
        return say(document, "%s the cells have identical code and data.",
                   say_label(page, TONE_GOOD, "No difference"));
    if (analysis->gains->len)
        return say(document, "%s %s%s%s.", label, say_cause(page, analysis->gains->pdata[0]),
                   open ? ", but " : "", open ? doubt : "");
    if (other && other->layout.state == LAYOUT_EXPLAINS)
        return say(
            document,
            "%s as built, %s is %s than %s, but only because of where the code happens to lie.",
            say_label(page, TONE_PLAIN, "Alignment luck"), say_cell(page, other->pair.cell),
            say_change(page, &other->judgement), say_cell(page, other->pair.base));
    if (other)
        return say(
            document,
            "%s %s is %s%s than the baseline, though no single step towards it shows a change.",
            say_label(page, TONE_PLAIN, "Difference"), say_cell(page, other->pair.cell),
            say_change(page, &other->judgement), say_metric(page));
    if (open || all == 0)
        return say(document, "%s %s.", say_label(page, TONE_PLAIN, "No verdict"),
                   all ? doubt : "no two neighbours ran");
    return say(document, "%s every cell is within %g%% of its neighbours%s.",
               say_label(page, TONE_GOOD, "No difference"),
               analysis->results->run.threshold_percent, say_metric(page));
}

double findings_headline(const Page *page, const char **sentence)
{
    const Analysis *analysis = page->analysis;
    if ((*sentence = failures_headline(page, TRUE)))
        return INFINITY;
    if (analysis->regressions->len) {
        *sentence = say_regression(page, analysis->regressions->pdata[0]);
        return 3 + comparison_strength(analysis_lead(analysis));
    }
    if (analysis->lucky_losses->len) {
        *sentence = say_luck(page, analysis->lucky_losses->pdata[0]);
        return 2;
    }
    if ((*sentence = failures_headline(page, FALSE)))
        return 1;
    *sentence = say_no_regression(page);
    return 0;
}

static void add_losses(const Page *page)
{
    const GPtrArray *regressions = page->analysis->regressions,
                    *lucky = page->analysis->lucky_losses;
    for (guint i = 0; i < MIN(regressions->len, MOST_FINDINGS); i++) {
        const Cause *cause = regressions->pdata[i];
        Block *paragraph = document_paragraph(page->document, say_regression(page, cause));
        block_add(paragraph, say_variation(page, cause), NULL);
        block_add(paragraph, say_contexts(page, cause), NULL);
        block_add(paragraph, say_echoes(page, cause, TRUE), NULL);
        block_add(paragraph, say_echoes(page, cause, FALSE), NULL);
        block_add(paragraph, say_layout(page, cause->strongest), NULL);
        if (i < MOST_WITH_FUNCTIONS) {
            passes_of_comparison_add(page, cause->strongest);
            function_changes_add(page, cause->strongest);
        }
        document_paragraph(page->document, say_why(page, cause->strongest));
    }
    guint told = 0;
    for (guint i = 0; i < MIN(regressions->len, MOST_FINDINGS); i++)
        told += ((const Cause *)regressions->pdata[i])->members;
    if (told < count_showing(page, SHOWS_LOSS))
        document_paragraph(page->document,
                           say(page->document,
                               "These findings leave out %s; report.json has them all.",
                               say_number_of(page->document, count_showing(page, SHOWS_LOSS) - told,
                                             "smaller regression")));
    for (guint i = 0; i < MIN(lucky->len, MOST_WITH_FUNCTIONS); i++)
        block_add(document_paragraph(page->document, say_luck(page, lucky->pdata[i])),
                  say_layout(page, ((const Cause *)lucky->pdata[i])->strongest), NULL);
}

void findings_add(const Page *page)
{
    const Analysis *analysis = page->analysis;
    failures_add(page, TRUE);
    add_losses(page);
    failures_add(page, FALSE);
    if (analysis->regressions->len || analysis->lucky_losses->len)
        return;
    const gboolean any_failed = failures_headline(page, TRUE) || failures_headline(page, FALSE);
    if (any_failed && analysis->assessment->comparisons->len == 0)
        return;
    Block *paragraph = document_paragraph(page->document, say_no_regression(page));
    const Comparison *lead =
        analysis->gains->len ? analysis_lead(analysis) : find_other_change(page);
    if (analysis->gains->len)
        block_add(paragraph, say_variation(page, analysis->gains->pdata[0]), NULL);
    if (lead)
        block_add(paragraph, say_layout(page, lead), NULL);
    if (analysis->gains->len) {
        passes_of_comparison_add(page, lead);
        function_changes_add(page, lead);
    }
}
