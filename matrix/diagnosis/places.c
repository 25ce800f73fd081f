// Finds the places of a loss, and names its causes and its function from what the rules see there.
#include "matrix/diagnosis/diagnosis.h"

#include "matrix/diagnosis/rules/rule.h"

#include <math.h>

// Shares of the loss: for a site to be one of its places, and for a function to be suspected of it
// or to be named.
#define LEAST_FOR_PLACE 0.01
#define LEAST_FOR_SUSPECT 0.1
#define LEAST_FOR_FUNCTION 0.25
// A kind of change is believed when its chief place grew beyond noise, or when so many have it.
enum { MANY_PLACES = 3 };
enum { MOST_ROOTS = 2 };

// For profiles that hold several metrics' work: whether one function alone grew. When they are
// scaled by one figure all functions grow, so this first drops the sites whose code is the same.
static gboolean narrow_to_one_function(Contrast *contrast, WorkScale scale)
{
    g_autoptr(GHashTable) suspects = g_hash_table_new(NULL, NULL);
    pointers_for_each_back (const Site, site, contrast->sites) {
        if (scale.by_figure && site_has_same_code(site))
            g_ptr_array_remove_index(contrast->sites, site_index);
        else if (site->growth >= LEAST_FOR_SUSPECT * (scale.ratio - 1))
            g_hash_table_add(suspects, (gpointer)side_operation(&site->cell, 0)->row->function);
    }
    return g_hash_table_size(suspects) == 1;
}

static double growth_beyond_noise(const Contrast *contrast)
{
    double growth = 0;
    pointers_for_each (const Site, site, contrast->sites)
        growth += site->beyond_noise ? site->growth : 0;
    return growth;
}

static void add_places(Diagnosis *diagnosis, double loss)
{
    pointers_for_each (const Site, site, diagnosis->contrast->sites) {
        if (loss <= 0 || site->growth < LEAST_FOR_PLACE * loss)
            break;
        const LossPlace place = {site, site->growth / loss, .found = rules_find(site, loss)};
        g_array_append_val(diagnosis->places, place);
    }
}

// NULL when the place has no root of that kind.
static const Cause *root_at(const LossPlace *place, CauseKind kind)
{
    const Cause *root = place->causes->len ? &g_array_index(place->causes, Cause, 0) : NULL;
    return root && root->kind == kind ? root : NULL;
}

// All the places whose root is of one kind.
typedef struct {
    CauseKind kind;
    const LossPlace *chief;
    guint places;
    double share;     // of the loss: what those places hold
    double explained; // likewise, what the roots there account for
} KindTotal;

SORT_KEY(most_explained_first, KindTotal, item->explained, FALLING)

static KindTotal add_up(const GArray *places, CauseKind kind)
{
    KindTotal total = {.kind = kind};
    array_for_each (const LossPlace, place, places) {
        if (!root_at(place, kind))
            continue;
        if (total.places++ == 0)
            total.chief = place;
        total.share += place->share;
        total.explained += root_at(place, kind)->share;
    }
    return total;
}

static void name_site(Diagnosis *diagnosis, const Site *site)
{
    if (!diagnosis->site)
        diagnosis->site = site;
    for (guint i = 0; i < site->cell.regions->len; i++)
        pointers_add_once(diagnosis->symbols, side_start(&site->cell, i)->symbol);
    for (guint i = 0; i < site->base.regions->len; i++)
        pointers_add_once(diagnosis->base_symbols, side_start(&site->base, i)->symbol);
}

static void add_cause(Diagnosis *diagnosis, Cause cause)
{
    cause_find_remark(&cause);
    g_array_append_val(diagnosis->causes, cause);
}

// Names the sites that have a root of this kind, and returns in how many functions they lie: in
// one, if the others hold too little to speak of.
static guint name_places(Diagnosis *diagnosis, CauseKind kind)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    const char *chief = NULL;
    double in_others = 0;
    array_for_each (const LossPlace, place, diagnosis->places) {
        const Cause *root = root_at(place, kind);
        if (!root)
            continue;
        chief = chief ? chief : root->function;
        in_others += root->function == chief ? 0 : place->share;
        g_hash_table_add(functions, (gpointer)root->function);
        name_site(diagnosis, place->site);
    }
    return in_others < LEAST_FOR_FUNCTION ? 1 : g_hash_table_size(functions);
}

// The causes at the chief place stand for those of all.
static void name_kind(Diagnosis *diagnosis, const KindTotal *total)
{
    const guint functions = name_places(diagnosis, total->kind);
    array_for_each (const Cause, found, total->chief->causes) {
        Cause cause = *found;
        cause.share = MIN(cause.is_root ? total->share : cause.share, 1);
        cause.functions = functions;
        add_cause(diagnosis, cause);
    }
}

// With the effects that came or went in the build that proved it.
static void name_proven(Diagnosis *diagnosis, const GArray *observations)
{
    const Hypothesis *proven = diagnosis->proven;
    Cause root = proven->cause;
    for (guint i = 0; i < MOST_BLAMED && root.evidence.named[i]; i++)
        if (root.evidence.named[i]->row->address == proven->ground.address)
            cause_narrow(&root, root.evidence.named[i]);
    const double left = CLAMP(proven->ground.loss_share.value, 0, 1);
    if (proven->standing == STANDING_SHOWN)
        root.share = proven->ground.presence == CHANGE_IS_GONE ? 1 - left : left;
    else
        root.share = CLAMP(proven->counted_share, root.share, 1);
    name_site(diagnosis, root.site);
    root.is_root = TRUE;
    root.functions = name_places(diagnosis, root.kind);
    add_cause(diagnosis, root);
    guint effects = root.rule->leads_to;
    array_for_each (const Hypothesis, effect, diagnosis->hypotheses) {
        if (!(effects >> effect->cause.kind & 1) || effect == proven ||
            effect->cause.share < LEAST_TO_NAME ||
            !hypothesis_goes_with(proven, effect, observations))
            continue;
        Cause cause = effect->cause;
        cause.follows = proven->ground.is_aimed;
        effects |= cause.rule->leads_to;
        add_cause(diagnosis, cause);
    }
}

static void name_causes(Diagnosis *diagnosis)
{
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(KindTotal));
    for (CauseKind kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        const KindTotal total = add_up(diagnosis->places, kind);
        if (total.chief && total.explained >= LEAST_TO_NAME &&
            (total.chief->site->beyond_noise || total.places >= MANY_PLACES))
            g_array_append_val(totals, total);
    }
    g_array_sort(totals, most_explained_first);
    for (guint i = 0; i < MIN(totals->len, MOST_ROOTS); i++)
        name_kind(diagnosis, &g_array_index(totals, KindTotal, i));
}

static const Site *find_site_of(const Contrast *contrast, const char *function)
{
    pointers_for_each (const Site, site, contrast->sites)
        pointers_for_each (const Operation, operation, site->cell.operations)
            if (operation->row->function == function)
                return site;
    return NULL;
}

// Names the function that holds much of a loss without a cause, and returns why it has none.
static Unexplained name_function(Diagnosis *diagnosis, double loss)
{
    const FunctionChange *slowed = functions_most_slowed(diagnosis->functions);
    if (!slowed || loss <= 0 || function_growth(slowed) < LEAST_FOR_FUNCTION * loss)
        return UNEXPLAINED_SPREAD;
    const ProfileRow *row = slowed->cell.hottest;
    const gboolean is_users = !file_is_system_header(row->file);
    diagnosis->function = is_users ? row->function : row->host;
    diagnosis->file = is_users ? row->file : row->host_file;
    const Site *site = diagnosis->site = find_site_of(diagnosis->contrast, row->function);
    if (!site || site->base.regions->len == 0)
        return UNEXPLAINED_NO_LISTING;
    name_site(diagnosis, site);
    if (site_has_same_code(site))
        return UNEXPLAINED_SAME_CODE;
    return site->cell.code->architecture ? UNEXPLAINED_NO_RULE : UNEXPLAINED_ARCHITECTURE;
}

// The share of the loss at the places where that function has the root.
static double share_of_function(const Diagnosis *diagnosis, const Cause *root)
{
    double share = 0;
    array_for_each (const LossPlace, place, diagnosis->places)
        if (root_at(place, root->kind) && root_at(place, root->kind)->function == root->function)
            share += place->share;
    return share;
}

Unexplained diagnosis_explain(Diagnosis *diagnosis, const GArray *observations,
                              const SearchRecord *tests)
{
    Contrast *contrast = diagnosis->contrast;
    const WorkScale scale = diagnosis->scale;
    if (isnan(scale.ratio) || (scale.is_mixed && !narrow_to_one_function(contrast, scale)))
        return UNEXPLAINED_MIXED;
    const double loss = work_scale_gives_times(scale) ? scale.ratio - 1 : 0;
    const double growth = growth_beyond_noise(contrast);
    // Gains elsewhere can hide part of the growth, and shares of the net loss would then flatter.
    add_places(diagnosis, MAX(loss, growth));
    hypotheses_add(diagnosis->hypotheses, diagnosis->places);
    hypotheses_judge(diagnosis->hypotheses, observations, tests ? tests->number : NO_INDEX);
    array_for_each (LossPlace, place, diagnosis->places) {
        g_autoptr(GPtrArray) standing = g_ptr_array_new();
        array_for_each (Cause, cause, place->found)
            if (!hypotheses_refute(diagnosis->hypotheses, cause))
                g_ptr_array_add(standing, cause);
        place->causes = rules_explain(standing, place->share);
    }
    diagnosis->proven = hypotheses_proven(diagnosis->hypotheses);
    if (diagnosis->proven)
        name_proven(diagnosis, observations);
    else if (growth > 0)
        name_causes(diagnosis);
    const Cause *root = diagnosis_root(diagnosis);
    if (!root)
        return work_scale_gives_times(scale) ? name_function(diagnosis, loss) : UNEXPLAINED_MIXED;
    if (root->functions < MANY_PLACES || share_of_function(diagnosis, root) >= LEAST_FOR_FUNCTION) {
        diagnosis->function = root->function;
        diagnosis->file = root->file;
    }
    return EXPLAINED;
}
