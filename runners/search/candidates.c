#include "runners/search/candidates.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/text/option_values.h"
#include "matrix/words.h"
#include "runners/search/dialect.h"

#define WIDE                                                                                       \
    "^-O|^-m(arch|cpu|tune|fpmath)=|^-m(no-)?(avx|s?sse)|"                                         \
    "^-f(no-)?(inline|builtin|tree-vectorize|tree-loop-optimize|guess-branch-probability|"         \
    "wrapv.*|strict-overflow|pi[ce]|PI[CE])$|-math(-only|-optimizations)?$| "                      \
    "-(optimize-)?regalloc=|-isel|"                                                                \
    "^-Xclang.* [+-](avx|s?sse)"

// Flags that may matter though the hot instructions stay the same.
#define UNSEEN "^-(W[al],|Xlinker|static|fuse-ld)|align|32B|partial-training"

enum { FEW_OPTIONS = 3 };

struct Candidates {
    const Search *search;
    const Build *build;
    const Dialect *dialect;
    guint kinds; // a bit for each CauseKind

    GHashTable *seen; // labels
    GPtrArray *tiers[TIER_COUNT];
    Tier filled; // the first that may not be
};

gboolean candidate_is_wide(const char *flags)
{
    return pattern_matches(WIDE, flags);
}

Candidates *candidates_new(const Search *search)
{
    Candidates *candidates =
        NEW(Candidates, .search = search, .build = search_build(search, SIDE_CELL),
            .dialect = dialect_of(search->toolchain), .seen = g_hash_table_new(NULL, NULL));
    candidates->kinds = diagnosis_suspected_kinds(search->diagnosis);
    // Whatever else it did, a profile has told the compiler which code to take no trouble over.
    if (search->cell.recipe->pgo != PGO_OFF && search->base.recipe->pgo == PGO_OFF)
        candidates->kinds |= CAUSES(COLD);
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        candidates->tiers[tier] = extras_new();
    return candidates;
}

void candidates_free(Candidates *candidates)
{
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        g_ptr_array_unref(candidates->tiers[tier]);
    g_hash_table_unref(candidates->seen);
    g_free(candidates);
}

static gboolean is_hint_for_cause(const Candidates *candidates, const char *flags)
{
    for (const Hint *hint = candidates->dialect->hints; hint->flags; hint++)
        if (hint->kinds & candidates->kinds && g_str_equal(hint->flags, flags))
            return TRUE;
    return FALSE;
}

// Whether it may be tried at all. Nothing else would notice a flag that breaks the program.
static gboolean is_allowed(const Search *search, Tier tier, const Extra *extra, Price price)
{
    const char *reason = NULL;
    if (price.costs & COST_ABI)
        reason = "";
    else if (price.costs && !workload_record_is_checked(&search_workload(search)->record))
        reason = " The output is not checked, so a wrong answer would pass.";
    if (reason && tier == TIER_OWN)
        progress_note(search->spec.progress, "not trying %s: %s%s", extra->label, price.sentence,
                      reason);
    else if (reason)
        g_debug("cure: not trying %s: %s%s", extra->label, price.sentence, reason);
    return !reason;
}

// One that is wide, or riskier and unrelated to the cause, waits for the last tier. A known flag
// for this very cause waits only for the related ones.
static void add(Candidates *candidates, Tier tier, const Extra *extra)
{
    const Search *search = candidates->search;
    const Price price =
        cell_price_of_adding(search_workload(search), search->spec.pair.cell, WORDS(extra->flags));
    if (!g_hash_table_add(candidates->seen, (gpointer)extra->label) ||
        !is_allowed(search, tier, extra, price))
        return;
    Extra *fitted = dialect_fit(candidates->build, extra);
    fitted->is_riskier = price.costs != COST_NONE;
    if ((fitted->is_riskier && tier > TIER_RELATED) ||
        (tier != TIER_OWN && candidate_is_wide(extra->label)))
        fitted->breadth = BREADTH_WIDE;
    // Where the compiler did as it was asked, to ask otherwise is the answer.
    if (fitted->breadth == BREADTH_WIDE &&
        (tier > TIER_KNOWN || search_may_be_bug(search->diagnosis)))
        tier = is_hint_for_cause(candidates, extra->label) ? TIER_HINTS : TIER_WIDE;
    g_ptr_array_add(candidates->tiers[tier], fitted);
}

static void add_text(Candidates *candidates, Tier tier, const char *text, gboolean unscreened)
{
    g_autoptr(Extra) extra = extra_from_text(text);
    extra->unscreened = unscreened;
    add(candidates, tier, extra);
}

static void add_hints(Candidates *candidates, Tier tier, gboolean matching)
{
    for (const Hint *hint = candidates->dialect->hints; hint->flags; hint++)
        if (hint->kinds & candidates->kinds ? matching : !matching && !(hint->kinds & UNSCREENED))
            add_text(candidates, tier, hint->flags, (hint->kinds & UNSCREENED) != 0);
}

// Whatever changes the program itself, or only takes back LTO or PGO, explains nothing.
static gboolean may_explain(const char *flag)
{
    const OptionPhase phase = option_phase(flag);
    return phase == OPTION_CODE || phase == OPTION_TOOLS ||
           (phase == OPTION_LINK && !globs_match("-[lL]*", flag));
}

const char *candidate_undoing(const Edit *edit)
{
    if (edit->from)
        return edit->from;
    if (g_str_has_prefix(edit->to, "-fstack-protector"))
        return g_intern_string("-fno-stack-protector");
    g_auto(GStrv) llvm = pattern_first("\\A(-mllvm -[\\w-]+)(?:=true|(=false))?\\z", edit->to);
    if (llvm)
        return word_intern(g_strconcat(llvm[1], *llvm[2] ? "=true" : "=false", NULL));
    return pattern_matches("\\A-[fm][\\w+-]+\\z", edit->to) ? word_intern(flag_opposite(edit->to))
                                                            : NULL;
}

// An option of LLVM's that was given to the link can then be screened. It will be given to both.
static const char *as_for_compile(const Candidates *candidates, const char *flag)
{
    g_autofree char *option = dialect_link_option(candidates->build, flag);
    return option ? word_intern(g_strconcat("-mllvm ", option, NULL)) : flag;
}

// An option of LLVM's that has a value, with the one that it has when left alone; else NULL.
static const char *with_default(const Candidates *candidates, const char *flag)
{
    g_autofree char *name = pattern_capture("\\A-mllvm --?([\\w-]+)=", flag);
    if (!name)
        return NULL;
    g_autofree char *all = dialect_ask(
        candidates->build, (const char *[]){"-O2", "-mllvm", "-print-all-options", "-c", "-xc",
                                            "/dev/null", "-o", "/dev/null", NULL});
    g_autofree char *pattern = g_strdup_printf("^ *--?%s += ([\\w.-]+) ", name);
    g_autofree char *value = pattern_capture(pattern, all);
    return value ? word_intern(g_strdup_printf("-mllvm -%s=%s", name, value)) : NULL;
}

// Each flag that only the base has, and the opposite of each that only the slow cell has.
static void add_base_flags(Candidates *candidates)
{
    const Search *search = candidates->search;
    g_autoptr(Edits) edits = edits_between(search->base.recipe, search->cell.recipe);
    array_for_each (const Edit, edit, edits->edits) {
        const Edit own = {as_for_compile(candidates, edit->from),
                          as_for_compile(candidates, edit->to), FALSE};
        const char *flags = candidate_undoing(&own);
        flags = flags ? flags : with_default(candidates, own.to);
        if (!edit->is_compiler && flags && may_explain(flags))
            add_text(candidates, TIER_SHARED, flags, pattern_matches(UNSEEN, flags));
    }
}

// Only the narrow ones that a screen can see, and that were proven with this compiler's family.
static void add_shared(Candidates *candidates, const WorkloadResults *workload)
{
    const FamilyId family = release_of(candidates->build->toolchain->version).family;
    array_for_each (const Culprit, cure, workload->culprits) {
        const SearchRecord *other = &g_array_index(workload->searches, SearchRecord, cure->search);
        const char *version = workload->cells[other->cell].outcome.compiler_version;
        if (other->kind != SEARCH_CURE || cure->ruling != RULING_PROVEN ||
            (workload == search_workload(candidates->search) &&
             search_same_question(other, &candidates->search->record)) ||
            release_of(version).family != family)
            continue;
        g_autoptr(Extra) extra = extra_from_label(cure->name);
        if (extra && !candidate_is_wide(extra->label) && !pattern_matches(UNSEEN, extra->label))
            add(candidates, TIER_SHARED, extra);
    }
}

// The options that the base has otherwise. A few are likely cures, and many are only hints.
static void add_base_options(Candidates *candidates, Tier tier)
{
    const Search *search = candidates->search;
    const Dialect *dialect = candidates->dialect;
    if (dialect != dialect_of(search->base_toolchain))
        return;
    g_autoptr(GArray) edits =
        dialect_differences(dialect, search->base.recipe, search->cell.recipe);
    array_for_each (const Edit, edit, edits)
        if ((edits->len <= FEW_OPTIONS) == (tier == TIER_SHARED))
            add_text(candidates, tier, edit->from, FALSE);
}

static void add_lists(Candidates *candidates)
{
    g_autoptr(GPtrArray) listed = extras_new();
    candidates->dialect->list(candidates->build, listed);
    g_autofree char *pattern =
        hints_name_pattern(candidates->kinds, candidates->search->diagnosis->pass);

    g_debug("cure: the compiler lists %u other settings; related are those that match %s",
            listed->len, pattern ? pattern : "nothing");
    for (guint i = 0; pattern && i < listed->len; i++)
        if (pattern_matches(pattern, ((Extra *)listed->pdata[i])->option))
            add(candidates, TIER_RELATED, listed->pdata[i]);
    add_hints(candidates, TIER_HINTS, FALSE);
    pointers_for_each (const Extra, extra, listed)
        add(candidates, extra->breadth == BREADTH_SWITCH ? TIER_SWITCHES : TIER_LIMITS, extra);
}

const GPtrArray *candidates_tier(Candidates *candidates, Tier tier)
{
    for (; candidates->filled <= tier; candidates->filled++)
        if (candidates->filled == TIER_OWN) {
            for (const char *const *own = candidates->search->spec.request.candidates; own && *own;
                 own++)
                add_text(candidates, TIER_OWN, *own, TRUE);
        } else if (candidates->filled == TIER_SHARED) {
            add_base_flags(candidates);
            add_base_options(candidates, TIER_SHARED);
            pointers_for_each (const WorkloadResults, workload,
                               candidates->search->assessment->results->workloads)
                add_shared(candidates, workload);
        } else if (candidates->filled == TIER_KNOWN) {
            add_hints(candidates, TIER_KNOWN, TRUE);
        } else if (candidates->filled == TIER_RELATED) {
            add_base_options(candidates, TIER_HINTS);
            add_lists(candidates);
        }
    return candidates->tiers[tier];
}
