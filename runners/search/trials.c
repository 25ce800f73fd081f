#include "runners/search/trials.h"

#include <math.h>

#include "matrix/search/ruling.h"
#include "runners/search/step.h"
#include "runners/search/timing.h"

enum { MOST_IN_A_RACE = 14 };

static SearchStep step_for(const Search *search, Side side, const Extra *extra)
{
    return step_new(
        search, ROLE_TRIAL,
        step_question(ROLE_TRIAL, search_side(search, side)->recipe, NULL, extra->label),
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
        SearchStep step = step_for(search, side, extras[i]);
        timing_describe(assessment, END_COUNT + i, &each[i], &step);
        step_put(search, &step);
        has_loss &= take(search, extras[i], &step);
    }
    return has_loss && !search->stopped;
}

gboolean trials_run(Search *search, Side side, const GPtrArray *extras)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; i < extras->len; i++) {
        SearchStep step = step_for(search, side, extras->pdata[i]);
        if (!step_recall(search, &step))
            g_ptr_array_add(fresh, extras->pdata[i]);
        else if (!take(search, extras->pdata[i], &step))
            return FALSE;
    }
    for (guint first = 0; first < fresh->len; first += MOST_IN_A_RACE)
        if (!race(search, side, (Extra **)fresh->pdata + first,
                  MIN(MOST_IN_A_RACE, fresh->len - first)))
            return FALSE;
    return !search->stopped;
}
