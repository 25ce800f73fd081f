#include "runners/search/trials.h"

#include <math.h>

#include "matrix/search/ruling.h"
#include "runners/search/contest.h"
#include "runners/search/partial.h"
#include "runners/search/step.h"

enum { MOST_IN_A_HEAT = 14, MOST_ROUNDS = 6 };

// How far one round may be out: this share of the loss, or this many times the run's noise.
#define LEAST_DOUBT 0.35
#define NOISE_FACTOR 3.0

typedef struct {
    const Search *search;
    Side side;
} Trials;

static Judgement gap_of(const Assessment *assessment, Side side, guint cell)
{
    return side == SIDE_CELL ? assessment_judge(assessment, CONTEST_BASE, cell)
                             : assessment_judge(assessment, cell, CONTEST_CELL);
}

// A loss that seems to have shrunk by half is more likely a bad round.
static gboolean is_credible(const Search *search, double loss)
{
    return loss > loss_limit(search->stored.ratio);
}

static gboolean wants_round(const Assessment *assessment, guint cell, guint rounds, void *data)
{
    const Trials *trials = data;
    const Estimate *stored = &trials->search->stored.estimate;
    if (rounds == 0)
        return TRUE;
    const double loss = assessment_judge(assessment, CONTEST_BASE, CONTEST_CELL).ratio;
    if (!is_credible(trials->search, loss))
        return TRUE;
    const double share = share_closed(loss, gap_of(assessment, trials->side, cell).ratio);
    const double noise = stored->error * sqrt(stored->count) / log(loss);
    const double doubt = fmax(LEAST_DOUBT, NOISE_FACTOR * noise) / sqrt(rounds);
    // One that looks like a cure has the proof ahead of it.
    return share < SHARE_OF_A_CURE ? share + doubt > SHARE_OF_A_CURE
                                   : share - doubt < SHARE_OF_A_CURE / 2;
}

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
    const Contest contest = {label, recipes, MOST_ROUNDS, wants_round, &(Trials){search, side}};
    g_autoptr(Assessment) assessment = contest_run(search, &contest);
    gboolean has_loss = assessment != NULL;
    for (guint i = 0; assessment && i < count; i++) {
        SearchStep step = step_for(search, side, tweaks[i]);
        contest_describe(assessment, CONTEST_ENDS + i, &step);
        if (step.status == STATUS_OK) {
            const Judgement gap = gap_of(assessment, side, CONTEST_ENDS + i);
            step_set_judgement(&step, &gap);
        }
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
    const guint room = contest_room(search),
                most = room ? MIN(room, MOST_IN_A_HEAT) : MOST_IN_A_HEAT;
    for (guint first = 0; first < fresh->len; first += most)
        if (!race(search, side, (Tweak **)fresh->pdata + first, MIN(most, fresh->len - first)))
            return FALSE;
    return !search->stopped;
}
