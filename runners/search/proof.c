#include "runners/search/proof.h"

#include <math.h>

#include "matrix/search/ruling.h"
#include "runners/search/dialect.h"
#include "runners/search/step.h"
#include "runners/search/timing.h"

enum { CHANGED = END_COUNT, CONTROL };

// What is left of the loss with the extra flag on one side, and then with it on both.
static const Question questions_by_side[][2] = {
    [SIDE_BASE] = {{CHANGED, END_CELL, 1 - SHARE_OF_A_CURE}, {CHANGED, CONTROL, SHARE_OF_A_LOSS}},
    [SIDE_CELL] = {{END_BASE, CHANGED, 1 - SHARE_OF_A_CURE}, {CONTROL, CHANGED, SHARE_OF_A_LOSS}},
};

static Gaps gaps_of(const Assessment *assessment, const Question *left, const Question *control)
{
    Gaps gaps = {.loss = assessment_judge(assessment, END_BASE, END_CELL),
                 .left = assessment_judge(assessment, left->base, left->cell),
                 .has_control = assessment_works(assessment, CONTROL)};
    if (gaps.has_control)
        gaps.control = assessment_judge(assessment, control->base, control->cell);
    return gaps;
}

// The same flags on the other side, where they may need other means to reach the link.
static Recipe *control_of(const Search *search, Side side, const Extra *extra)
{
    const Build *own = search_build(search, side), *other = search_build(search, side_other(side));
    const gboolean links_alike = (own->recipe->lto == LTO_OFF) == (other->recipe->lto == LTO_OFF);
    g_autoptr(Extra) fitted = links_alike ? NULL : dialect_fit(other, extra);
    return extra_apply(fitted ? fitted : extra, other->recipe);
}

static gboolean judge_times(Search *search, Side side, const Extra *extra, SearchStep *step)
{
    g_autoptr(Recipe) changed = extra_apply(extra, search_side(search, side)->recipe);
    g_autoptr(Recipe) control = control_of(search, side, extra);
    g_autoptr(GPtrArray) recipes = g_ptr_array_new();
    g_ptr_array_add(recipes, changed);
    g_ptr_array_add(recipes, control);
    g_autofree char *label = g_strconcat("proving ", extra->label, NULL);
    const Question *asked = questions_by_side[side];
    g_autoptr(Assessment) assessment =
        timing_ask(search, label, recipes, (Questions){STAKES_PROVE, asked, .count = 2});
    if (!assessment)
        return FALSE;
    timing_describe(assessment, CHANGED, asked, step);
    step->ruling = RULING_UNTESTABLE;
    if (step->status == STATUS_OK) {
        const Gaps gaps = gaps_of(assessment, &asked[0], &asked[1]);
        step->ruling = ruling_of_gaps(&gaps);
        g_debug("proof of %s: the loss is %.3f; %.3f (%.3f to %.3f) is left; with it on both sides "
                "%.3f (0 when refused): %s",
                extra->label, gaps.loss.ratio, gaps.left.ratio, gaps.left.low, gaps.left.high,
                gaps.control.ratio, ruling_names[step->ruling]);
    }
    return step_put(search, step);
}

gboolean proof_run(Search *search, Side side, const Extra *extra, Culprit *culprit)
{
    SearchStep step =
        step_new(search, ROLE_PROOF,
                 step_question(ROLE_PROOF, search_side(search, side)->recipe, NULL, extra->label),
                 extra->label);
    if (!step_recall(search, &step) &&
        (search->stopped || !judge_times(search, side, extra, &step)))
        return FALSE;
    search_note_ends(search, &step);
    // On the base, what is left is the slow cell against the changed base.
    const double loss = step.loss.value;
    const Interval left = step.ratio, made = {loss / left.value, loss / left.high, loss / left.low};
    *culprit = (Culprit){.name = extra->label,
                         .ratio = side == SIDE_CELL ? left : made,
                         .ruling = step.ruling,
                         .gone = {share_gone(loss, left.value), share_gone(loss, left.high),
                                  share_gone(loss, left.low)}};
    return !search->stopped;
}
