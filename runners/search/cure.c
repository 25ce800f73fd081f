// Single flags that bring the time back. Tier by tier, the candidates are screened, one of each new
// code is raced, and those that look like cures are put to the proof, until one is proven.
#include "runners/search/kinds.h"

#include <math.h>

#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/search/ruling.h"

#include "runners/search/candidates.h"
#include "runners/search/dialect.h"
#include "runners/search/proof.h"
#include "runners/search/screen.h"
#include "runners/search/trials.h"

enum {
    GROUPS_FOR_EACH_CPU = 3,
    RACED_AT_ONCE = 6,
    BLIND_GROUP_SIZE = 12,
    HINT_GROUP_SIZE = 4,
    MOST_LIKELY_CURES = 3
};

// A trial is too short to hold a candidate to the whole of what a cure must do.
#define SHARE_WORTH_A_PROOF 0.6
#define SHARE_OF_A_CLEAR_CURE 0.85
#define SHARE_WORTH_A_SPLIT 0.25

typedef struct {
    Search *search;
    Screen *screen;       // NULL when the function's code cannot be followed
    GHashTable *codes[2]; // those raced: of the cures, and of the riskier flags
    GHashTable *tried;    // Extra
    Tier tier;
    guint likely_count; // cures that stand
    gboolean only_nearer;
    gboolean has_riskier; // one that removes the loss is known, so no other is tried
    gboolean over;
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
    const int clear = (y->share > SHARE_OF_A_CLEAR_CURE) - (x->share > SHARE_OF_A_CLEAR_CURE);
    if (x->is_riskier != y->is_riskier)
        return x->is_riskier - y->is_riskier;
    return clear ? clear : (int)x->breadth - (int)y->breadth;
}

static gboolean is_needless(const CureSearch *cure, const Extra *extra)
{
    return extra->is_riskier && cure->has_riskier && cure->tier != TIER_OWN;
}

static void prove_raced(CureSearch *cure, GPtrArray *raced)
{
    Search *search = cure->search;
    g_ptr_array_sort(raced, by_promise);
    // The user is told of each of their own.
    for (guint i = 0; i < raced->len && (!cure->over || cure->tier == TIER_OWN); i++) {
        const Extra *extra = raced->pdata[i];
        Culprit culprit;
        if (!(extra->share >= SHARE_WORTH_A_PROOF) || is_needless(cure, extra))
            continue;
        if (!proof_run(search, SIDE_CELL, extra, &culprit)) {
            cure->over = TRUE;
            return;
        }
        if (!ruling_stands(culprit.ruling))
            continue;
        keep(search, &culprit, extra->is_riskier);
        // Another flag may remove the named change, but would meet the same noise or blindness.
        const gboolean settles = culprit.ruling != RULING_CHANGE_STAYS;
        if (extra->is_riskier) {
            cure->has_riskier |= settles;
            // Unless the base has the same licence, a flag that costs nothing may yet be found.
            cure->over |=
                settles && base_allows(search_workload(search), &search->spec.pair, extra->label);
        } else {
            cure->over |= settles || ++cure->likely_count >= MOST_LIKELY_CURES;
        }
    }
}

static void race_and_prove(CureSearch *cure, const GPtrArray *extras)
{
    for (guint first = 0; first < extras->len && !cure->over; first += RACED_AT_ONCE) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        for (guint i = first; i < MIN(first + RACED_AT_ONCE, extras->len); i++)
            g_ptr_array_add(batch, extras->pdata[i]);
        cure->over = !trials_run(cure->search, SIDE_CELL, batch);
        if (!cure->over)
            prove_raced(cure, batch);
    }
}

static int by_breadth(gconstpointer a, gconstpointer b)
{
    return (int)(*(Extra *const *)a)->breadth - (int)(*(Extra *const *)b)->breadth;
}

static int by_distance(gconstpointer a, gconstpointer b)
{
    const double x = (*(Extra *const *)a)->distance, y = (*(Extra *const *)b)->distance;
    return (x > y) - (x < y);
}

// The narrowest extra flag for each code that is new, the codes nearest to the base's first.
static void try_screened(CureSearch *cure, GPtrArray *extras, guint group_size)
{
    cure->over =
        !(cure->only_nearer ? screen_nearer : screen_extras)(cure->screen, extras, group_size);
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    g_ptr_array_sort(extras, by_breadth);
    for (guint i = 0; i < extras->len && !cure->over; i++) {
        Extra *extra = extras->pdata[i];
        if (cure->only_nearer && !(extra->distance <= NEARER_DISTANCE))
            continue;
        const gboolean is_new =
            !g_hash_table_contains(cure->codes[FALSE], extra->code) &&
            g_hash_table_add(cure->codes[extra->is_riskier], (gpointer)extra->code);
        if (extra->code && (is_new || extra->unscreened))
            g_ptr_array_add(fresh, extra);
    }
    if (cure->tier != TIER_KNOWN)
        g_ptr_array_sort(fresh, by_distance);
    g_debug("cure: %u flags give %u new codes", extras->len, fresh->len);
    race_and_prove(cure, fresh);
}

// With no code to look at, the clock is the screen. One flag can hide what another does, so a group
// is split if it fails, or moves the time either way.
static void try_blind(CureSearch *cure, const GPtrArray *extras, guint group_size)
{
    g_autoptr(GPtrArray) left = g_ptr_array_copy((GPtrArray *)extras, NULL, NULL);
    for (; !cure->over && left->len; group_size = (group_size + 2) / 4) {
        if (group_size <= 1) {
            race_and_prove(cure, left);
            return;
        }
        g_autoptr(GPtrArray) groups = extras_new();
        for (guint first = 0; first < left->len; first += group_size)
            g_ptr_array_add(groups, extras_join((Extra **)left->pdata + first,
                                                MIN(group_size, left->len - first)));
        cure->over = !trials_run(cure->search, SIDE_CELL, groups);
        for (guint i = left->len; i-- > 0;)
            if (fabs(((Extra *)groups->pdata[i / group_size])->share) < SHARE_WORTH_A_SPLIT)
                g_ptr_array_remove_index(left, i);
    }
}

// Each blind trial costs a build and runs, so of the long lists it takes only what saves work.
static gboolean is_worth_trying(const CureSearch *cure, const Extra *extra)
{
    return cure->screen || cure->tier <= TIER_HINTS ||
           pattern_matches("^-fno-|disable.*=true|enable.*=false", extra->label);
}

static guint group_size_for(const CureSearch *cure)
{
    const guint usual = dialect_of(cure->search->toolchain)->group_size;
    if (cure->tier <= TIER_KNOWN)
        return 1;
    if (!cure->screen)
        return BLIND_GROUP_SIZE;
    if (cure->tier == TIER_HINTS)
        return HINT_GROUP_SIZE;
    return cure->tier == TIER_RELATED || cure->tier == TIER_WIDE ? usual / 3 : usual;
}

// A part at a time, so that a cure early in the tier spares the screening of the rest. The
// parts are larger where there is less hope, so that the heats are full.
static void try_tier(CureSearch *cure, const GPtrArray *tier)
{
    const guint group_size = group_size_for(cure);
    const guint most = MAX(group_size, RACED_AT_ONCE) * GROUPS_FOR_EACH_CPU *
                       (cure->only_nearer ? 1 : 4) *
                       topology_cpu_count(cure->search->rebuild->plan->topology);
    for (guint next = 0; next < tier->len && !cure->over;) {
        g_autoptr(GPtrArray) part = g_ptr_array_new();
        for (; next < tier->len && part->len < most; next++)
            if (is_worth_trying(cure, tier->pdata[next]) && !is_needless(cure, tier->pdata[next])) {
                g_ptr_array_add(part, tier->pdata[next]);
                g_hash_table_add(cure->tried, tier->pdata[next]);
            }
        if (cure->screen && cure->tier != TIER_OWN)
            try_screened(cure, part, group_size);
        else
            try_blind(cure, part, group_size);
    }
}

// A cure mostly brings the code back towards the base's, and following only that lead takes a
// fraction of the compiles. So each long tier is gone through twice.
static const struct {
    Tier tier;
    gboolean only_nearer;
} stages[] = {{TIER_OWN, FALSE},    {TIER_KNOWN, FALSE},   {TIER_RELATED, TRUE},
              {TIER_HINTS, TRUE},   {TIER_SWITCHES, TRUE}, {TIER_RELATED, FALSE},
              {TIER_LIMITS, TRUE},  {TIER_HINTS, FALSE},   {TIER_SWITCHES, FALSE},
              {TIER_LIMITS, FALSE}, {TIER_WIDE, FALSE}};

static void search_cure(Search *search)
{
    g_autoptr(Candidates) candidates = candidates_new(search);
    g_autoptr(GHashTable) codes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) riskier_codes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    g_autoptr(Screen) screen = NULL;
    CureSearch cure = {.search = search, .codes = {codes, riskier_codes}, .tried = tried};
    for (gsize i = 0; i < G_N_ELEMENTS(stages) && !cure.over && !search->stopped; i++) {
        cure.tier = stages[i].tier;
        cure.only_nearer = stages[i].only_nearer;
        // Once some flag removes the loss, only the related ones are worth the wait for a better.
        if ((cure.tier > TIER_RELATED && search->culprits->len) || (cure.only_nearer && !screen))
            continue;
        if (cure.tier == TIER_KNOWN && (cure.screen = screen = screen_open(search, SIDE_CELL)))
            g_hash_table_add(codes, (gpointer)screen_plain_code(screen));
        if (cure.tier == TIER_RELATED && screen)
            screen_parse_once(screen);
        const GPtrArray *tier = candidates_tier(candidates, cure.tier);
        g_debug("cure: tier %u has %u flags%s", cure.tier, tier->len,
                cure.only_nearer ? "; following only codes nearer to the base's" : "");
        try_tier(&cure, tier);
    }
    search->record.candidates = (int)g_hash_table_size(tried);
    if (search->culprits->len) {

        // It is an answer even if time ran out in the search for a better one.
        search->record.state = SEARCH_FOUND;
    } else if (search->record.state == SEARCH_UNFINISHED) {
        search_end(search, SEARCH_NOTHING, NULL);
    }
}

const Searcher cure_searcher = {search_cure, FALSE, NULL};
