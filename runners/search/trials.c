#include "runners/search/trials.h"

#include <math.h>

#include "matrix/search/ruling.h"
#include "runners/search/partial.h"
#include "runners/search/step.h"
#include "runners/search/timing.h"

enum { MOST_IN_A_RACE = 14 };

static SearchStep step_for(const Search *search, Side side, const Tweak *tweak)
{
    return step_new(
        search, ROLE_TRIAL,
        step_question(ROLE_TRIAL, search_side(search, side)->recipe, NULL, tweak->label),
        tweak->label);
}

// FALSE when the loss was not there. A candidate that cannot be tested says nothing of that.
static gboolean take(Search *search, Tweak *tweak, const SearchStep *step)
{
    const double least = 1 + search->assessment->results->run.threshold_percent / 100;
    search_note_ends(search, step);
    tweak->status = step->status;
    tweak->share = NAN;
    if (step->status != STATUS_OK)
        return TRUE;
    tweak->share = share_closed(step->loss.value, step->ratio.value);
    if (step->loss.value > fmin(least, loss_limit(search->stored.ratio)))
        return TRUE;
    search_end(search, SEARCH_NOT_REPRODUCED, NULL);
    return FALSE;
}

static gboolean race(Search *search, Side side, Tweak *const *tweaks, guint count)
{
    g_autoptr(Partials) partials = partials_new(search, side);
    g_autoptr(GPtrArray) recipes = partials_recipes(partials, tweaks, count);
    g_autofree char *label = count > 1
                                 ? g_strdup_printf("%s and %u more", tweaks[0]->label, count - 1)
                                 : g_strdup(tweaks[0]->label);
    Question each[MOST_IN_A_RACE];
    for (guint i = 0; i < count; i++)
        each[i] = side == SIDE_CELL ? (Question){END_BASE, END_COUNT + i, 1 - SHARE_OF_A_CURE}
                                    : (Question){END_COUNT + i, END_CELL, 1 - SHARE_OF_A_CURE};
    g_autoptr(Assessment) assessment =
        timing_ask(search, label, recipes, (Questions){STAKES_NOMINATE, each, .count = count});
    gboolean has_loss = assessment != NULL;
    for (guint i = 0; assessment && i < count; i++) {
        SearchStep step = step_for(search, side, tweaks[i]);
        timing_describe(assessment, END_COUNT + i, &each[i], &step);
        step_put(search, &step);
        has_loss &= take(search, tweaks[i], &step);
    }
    return has_loss && !search->stopped;
}

gboolean trials_run(Search *search, Side side, const GPtrArray *tweaks)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; i < tweaks->len; i++) {
        SearchStep step = step_for(search, side, tweaks->pdata[i]);
        if (!step_recall(search, &step))
            g_ptr_array_add(fresh, tweaks->pdata[i]);
        else if (!take(search, tweaks->pdata[i], &step))
            return FALSE;
    }
    for (guint first = 0; first < fresh->len; first += MOST_IN_A_RACE)
        if (!race(search, side, (Tweak **)fresh->pdata + first,
                  MIN(MOST_IN_A_RACE, fresh->len - first)))
            return FALSE;
    return !search->stopped;
}
