#include "runners/search/trials.h"

#include <math.h>

#include "matrix/each.h"
#include "runners/builds/transient.h"
#include "runners/search/dialect.h"
#include "runners/search/timing.h"

enum { MOST_IN_A_RACE = 14 };
enum { CHANGED = END_COUNT, CONTROL }; // the cells of a proof

static SearchStep step_for(const Search *search, SearchRole role, Side side, const Extra *extra)
{
    return step_new(search, role,
                    step_question(role, search_side(search, side)->recipe, NULL, extra->label),
                    extra->label);
}

// FALSE when the loss was not there. A candidate that cannot be tested says nothing of that.
static gboolean take(Search *search, Extra *extra, const SearchStep *step)
{
    const double least = 1 + search->assessment->results->run.threshold_percent / 100;
    search_note_ends(search, step);
    extra->status = step->status;
    extra->share = NAN;
    if (step->status != STATUS_OK)
        return TRUE;
    extra->share = share_closed(step->loss.value, step->ratio.value);
    if (step->loss.value > fmin(least, loss_limit(search->stored.ratio)))
        return TRUE;
    search->record.loss = step->loss;
    search_end(search, SEARCH_NOT_REPRODUCED, NULL);
    return FALSE;
}

static gboolean race(Search *search, Side side, Extra *const *extras, guint count)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(recipes,
                        extra_apply_for_trial(extras[i], search_side(search, side)->recipe));
    g_autofree char *label = count > 1
                                 ? g_strdup_printf("%s and %u more", extras[0]->label, count - 1)
                                 : g_strdup(extras[0]->label);
    Question each[MOST_IN_A_RACE];
    for (guint i = 0; i < count; i++)
        each[i] = side == SIDE_CELL ? (Question){END_BASE, END_COUNT + i, 1 - SHARE_OF_A_CURE}
                                    : (Question){END_COUNT + i, END_CELL, 1 - SHARE_OF_A_CURE};
    g_autoptr(Assessment) assessment =
        timing_ask(search, label, recipes, (Questions){STAKES_NOMINATE, each, .count = count});
    gboolean has_loss = assessment != NULL;
    for (guint i = 0; assessment && i < count; i++) {
        SearchStep step = step_for(search, ROLE_TRIAL, side, extras[i]);
        timing_describe(assessment, &each[i], &step);
        step_put(search, &step);
        has_loss &= take(search, extras[i], &step);
    }
    return has_loss && !search->stopped;
}

gboolean trials_run(Search *search, Side side, const GPtrArray *extras)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    pointers_for_each (Extra, extra, extras) {
        SearchStep step = step_for(search, ROLE_TRIAL, side, extra);
        if (extra_gives_other_code(extra))
            extra->share = 1;
        else if (!step_recall(search, &step))
            g_ptr_array_add(fresh, extra);
        else if (!take(search, extra, &step))
            return FALSE;
    }
    for (guint first = 0; first < fresh->len; first += MOST_IN_A_RACE)
        if (!race(search, side, (Extra **)fresh->pdata + first,
                  MIN(MOST_IN_A_RACE, fresh->len - first)))
            return FALSE;
    return !search->stopped;
}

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
    timing_describe(assessment, asked, step);
    step->ruling = RULING_UNTESTABLE;
    if (step->status == STATUS_OK) {
        const Gaps gaps = gaps_of(assessment, &asked[0], &asked[1]);
        step->ruling = ruling_of_gaps(&gaps);
        g_debug("proof of %s: the loss is %.3f; %.3f (%.3f to %.3f) is left; with it on both sides "
                "%.3f (0 when refused): %s",
                extra->label, gaps.loss.ratio, gaps.left.ratio, gaps.left.low, gaps.left.high,
                gaps.control.ratio, ruling_names[step->ruling]);
    }
    // The test of the cause will profile it.
    g_autoptr(Rebuild) built =
        ruling_stands(step->ruling) ? timing_build(search, (const Recipe *[]){changed}, 1) : NULL;
    if (built)
        transient_spare(plan_builds(built->plan, 0)[0], &search->error);
    search->stopped |= search->error != NULL;
    return step_put(search, step);
}

gboolean proof_run(Search *search, Side side, const Extra *extra, Culprit *culprit)
{
    SearchStep step = step_for(search, ROLE_PROOF, side, extra);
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
