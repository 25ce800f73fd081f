// Single flags that bring the time back. The candidates are screened, the likeliest first; one of
// each new code is raced; and those that look like cures are put to the proof, until one stands.
#include "runners/search/kinds.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/sort.h"
#include "runners/search/candidates.h"
#include "runners/search/dialect.h"
#include "runners/search/screen.h"
#include "runners/search/trials.h"

enum { RACED_AT_ONCE = 6, BLIND_GROUP_SIZE = 12 };

// A trial is too short to hold a candidate to the whole of what a cure must do.
#define SHARE_WORTH_A_PROOF 0.6
#define SHARE_OF_A_CLEAR_CURE 0.85
#define SHARE_WORTH_A_SPLIT 0.25

// The rank of each tier in the screen, and the size of its groups as a share of the usual one.
static const struct {
    guint rank;
    double grouping;
} tiers[] = {
    [TIER_OWN] = {0, 0},       [TIER_SHARED] = {0, 0},  [TIER_KNOWN] = {2, 0},
    [TIER_RELATED] = {4, 0.3}, [TIER_HINTS] = {6, 0.2}, [TIER_SWITCHES] = {8, 1},
    [TIER_LIMITS] = {10, 1},   [TIER_WIDE] = {14, 0.3}, [TIER_COUNT] = {G_MAXUINT, 0},
};

typedef struct {
    Search *search;
    Parts *parts;
    Tier tier;
    gboolean has_riskier; // one that removes the loss is known, so no other is tried
    gboolean is_in_parser, over;
} CureSearch;

static gboolean is_better(const Culprit *cure, const Culprit *other)
{
    const gboolean proven = cure->ruling == RULING_PROVEN;
    return proven != (other->ruling == RULING_PROVEN) ? proven
                                                      : cure->ratio.high < other->ratio.low;
}

static void keep(Search *search, Culprit *cure, gboolean is_riskier)
{
    if (strcmp(cure->name, "-fprofile-partial-training") == 0)
        cure->equivalent = dialect_of(search->toolchain)->partial_training;
    guint place = 0;
    while (place < search->culprits->len &&
           !is_better(cure, &g_array_index(search->culprits, Culprit, place)))
        place++;
    g_array_insert_vals(search->culprits, place, cure, 1);
    if (!is_riskier && (place == 0 || isnan(search->record.ratio.value)))
        search->record.ratio = cure->ratio;
}

static int by_promise(gconstpointer a, gconstpointer b)
{
    const Extra *x = *(Extra *const *)a, *y = *(Extra *const *)b;
    const int clear = ORDER(y->share > SHARE_OF_A_CLEAR_CURE, x->share > SHARE_OF_A_CLEAR_CURE);
    if (x->is_riskier != y->is_riskier)
        return x->is_riskier - y->is_riskier;
    return clear ? clear : ORDER(x->breadth, y->breadth);
}

static void race_and_prove(CureSearch *cure, GPtrArray *batch)
{
    Search *search = cure->search;
    if (!trials_run(search, SIDE_CELL, batch)) {
        cure->over = TRUE;
        return;
    }
    g_ptr_array_sort(batch, by_promise);
    pointers_for_each (const Extra, extra, batch) {
        // The user is told of each of their own.
        const gboolean is_needless =
            cure->tier != TIER_OWN && (cure->over || (extra->is_riskier && cure->has_riskier));
        Culprit culprit;
        if (is_needless || !(extra->share >= SHARE_WORTH_A_PROOF) ||
            !proof_run(search, SIDE_CELL, extra, &culprit) || !ruling_stands(culprit.ruling))
            continue;
        keep(search, &culprit, extra->is_riskier);
        cure->has_riskier |= extra->is_riskier;
        // Unless the base has the same licence, a flag that costs nothing may yet be found.
        cure->over |= !extra->is_riskier ||
                      base_allows(search_workload(search), &search->spec.pair, extra->label);
    }
    cure->over |= search->stopped;
}

static void try_screened(CureSearch *cure, Screen *screen, const GPtrArray *extras)
{
    const double usual = dialect_of(cure->search->toolchain)->group_size;
    screen_add(screen, extras, MAX(1, (guint)ceil(usual * tiers[cure->tier].grouping)),
               tiers[cure->tier].rank, cure->tier > TIER_KNOWN && cure->tier != TIER_HINTS);
    while (!cure->over) {
        g_autoptr(GPtrArray) batch =
            screen_next(screen, RACED_AT_ONCE, tiers[cure->tier + 1].rank - 1);
        if (!batch)
            return;
        race_and_prove(cure, batch);
    }
}

static gboolean goes_on(const CureSearch *cure)
{
    return !cure->over && !cure->search->stopped && step_has_patience(cure->search);
}

// Leaves in `extras` those whose group fails or moves the time, either way: one flag can hide what
// another does.
static void race_groups(CureSearch *cure, GPtrArray *extras, guint group_size)
{
    g_autoptr(GPtrArray) groups = extras_new();
    for (guint first = 0; first < extras->len; first += group_size)
        g_ptr_array_add(groups, extras_join((Extra **)extras->pdata + first,
                                            MIN(group_size, extras->len - first)));
    cure->over = !trials_run(cure->search, SIDE_CELL, groups);
    for (guint i = extras->len; i-- > 0;)
        if (fabs(((Extra *)groups->pdata[i / group_size])->share) < SHARE_WORTH_A_SPLIT)
            g_ptr_array_remove_index(extras, i);
}

// With no code to look at, the clock is the screen. Each trial then costs a build, so of the long
// lists this takes only what saves work.
static void try_blind(CureSearch *cure, const GPtrArray *tier)
{
    const guint group_size = cure->tier <= TIER_KNOWN ? 1 : BLIND_GROUP_SIZE;
    for (guint next = 0; next < tier->len && (goes_on(cure) || cure->tier == TIER_OWN);) {
        g_autoptr(GPtrArray) extras = g_ptr_array_new();
        for (; next < tier->len && extras->len < group_size * RACED_AT_ONCE; next++)
            if (cure->tier <= TIER_HINTS || pattern_matches("^-fno-|disable.*=true|enable.*=false",
                                                            ((Extra *)tier->pdata[next])->label))
                g_ptr_array_add(extras, tier->pdata[next]);
        cure->search->record.candidates += (int)extras->len;
        for (guint size = group_size; size > 1 && !cure->over; size = (size + 2) / 4)
            race_groups(cure, extras, size);
        pointers_for_each (Extra, extra, extras)
            parts_link(cure->parts, extra);
        if (!cure->over)
            race_and_prove(cure, extras);
    }
}

// Whether the compiler's time has grown mostly before it optimises anything.
static gboolean is_loss_in_parser(const Search *search)
{
    static const char front_end[] = "(?i)pars|preprocess|lexical|instantiat|name lookup|overload|"
                                    "constant expr|constraint|^source$|frontend";
    const guint cells[] = {search->spec.pair.base, search->spec.pair.cell};
    double growth[2] = {0, 0}; // elsewhere, and in the front end
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++)
        array_for_each (const FigureRecord, figure,
                        assessment_readings(search->assessment, cells[side])->figures)
            if (figure->kind == FIGURE_PASS_SECONDS)
                growth[pattern_matches(front_end, figure->name)] +=
                    side == SIDE_CELL ? figure->value : -figure->value;
    return growth[TRUE] > 2 * fabs(growth[FALSE]);
}

static Tier last_tier(const CureSearch *cure)
{
    const Search *search = cure->search;
    if (cure->is_in_parser ||
        (search->spec.request.is_brief && !search_may_be_bug(search->diagnosis)))
        return TIER_KNOWN;
    // Once some flag removes the loss, only the related ones are worth the wait for a better.
    return search->culprits->len ? TIER_RELATED : TIER_WIDE;
}

static void search_cure(Search *search)
{
    g_autoptr(Candidates) candidates = candidates_new(search);
    g_autoptr(Parts) parts = parts_new(search, SIDE_CELL);
    CureSearch cure = {search, parts, TIER_OWN, .is_in_parser = is_loss_in_parser(search)};
    if (cure.is_in_parser)
        g_debug("cure: the loss is in the parser, so the optimiser's options are left out");
    try_blind(&cure, candidates_tier(candidates, TIER_OWN));
    g_autoptr(Screen) screen = cure.over ? NULL : screen_new(parts, parts_for_any_flag(parts));
    for (cure.tier = TIER_SHARED; cure.tier <= last_tier(&cure) && goes_on(&cure); cure.tier++) {
        const GPtrArray *tier = candidates_tier(candidates, cure.tier);
        g_debug("cure: tier %u has %u flags", cure.tier, tier->len);
        if (screen)
            try_screened(&cure, screen, tier);
        else
            try_blind(&cure, tier);
    }
    // It is an answer even if time ran out in the search for a better one.
    if (search->culprits->len)
        search->record.state = SEARCH_FOUND;
    else if (search->record.state == SEARCH_UNFINISHED)
        search_end(search, SEARCH_NOTHING,
                   step_has_patience(search) ? NULL : "'optmatrix bisect cure' tries the rest");
}

const Searcher cure_searcher = {search_cure, FALSE, NULL};
