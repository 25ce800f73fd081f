// Tries to refute each change that could be the cause. It edits what can be edited, looks for the
// changes in the builds that have been timed, and then makes builds to tell the survivors apart.
// All that it stores are Observations; matrix/diagnosis/hypotheses.h judges them.
#include "runners/search/kinds.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/diagnosis/wording.h"
#include "matrix/search/found.h"
#include "matrix/search/hints.h"
#include "matrix/words.h"
#include "runners/search/counts.h"
#include "runners/search/dialect.h"
#include "runners/search/edited.h"
#include "runners/search/part.h"
#include "runners/search/timing.h"

#include <math.h>

// Timed builds are looked at for this long, or for as long as the slow cell took to build.
enum { LEAST_LOOKING_SECONDS = 15, MOST_FLAGS_FOR_A_KIND = 2, MOST_NEW_BUILDS = 6 };
// Of the loss: a change with less is not worth a build of its own.
#define LEAST_TO_TEST 0.3

typedef struct {
    Search *search;
    GArray *hypotheses;  // Hypothesis; those of the search's diagnosis
    const char *of_cure; // what the cure changes, in words; interned
    CauseKind kind_of_cure;
    guint new_builds;
    Parts *parts[2];   // by Side
    GPtrArray *extras; // Extra: those that recipes borrow
} CauseSearch;

static gboolean is_observed(const CauseSearch *own, Variation variation, const char *label)
{
    array_for_each (const Observation, seen, search_workload(own->search)->observations)
        if (seen->search == own->search->record.number && seen->variation == variation &&
            g_str_equal(seen->label, label))
            return TRUE;
    return FALSE;
}

static void put(const CauseSearch *own, const Hypothesis *hypothesis, Observation seen)
{
    Search *search = own->search;
    seen.search = search->record.number;
    seen.kind = hypothesis->name;
    g_debug("cause: with %s, %s is %s, and %.2f (%.2f to %.2f) of the loss is there", seen.label,
            seen.kind, presence_names[seen.presence], seen.loss_share.value, seen.loss_share.low,
            seen.loss_share.high);
    store_put(search->spec.store, TABLE_OBSERVATIONS, (Place){search->spec.workload, 0}, &seen);
}

static void judge(const CauseSearch *own)
{
    Search *search = own->search;
    hypotheses_judge(own->hypotheses, search_workload(search)->observations, search->record.number);
    search->stopped = search->stopped || !store_commit(search->spec.store, &search->error);
}

// An edited program has every other change just as the slow cell does, but perhaps not what the
// edited one brought about.
static Presence presence_after_edit(const Hypothesis *edited, const Hypothesis *hypothesis)
{
    if (hypothesis == edited)
        return CHANGE_IS_GONE;
    return hypothesis->cause.kind == edited->cause.kind ||
                   cause_leads_to(&edited->cause, &hypothesis->cause)
               ? CHANGE_IS_UNKNOWN
               : CHANGE_IS_THERE;
}

static void try_edit(const CauseSearch *own, const Hypothesis *edited)
{
    const char *label = edited->name;
    if (!edited->cause.rule->edit || is_observed(own, VARIED_ASSEMBLY, label))
        return;
    const EditResult result = edited_race(own->search, &edited->cause);
    array_for_each (const Hypothesis, hypothesis, own->hypotheses)
        if (!isnan(result.loss_share.value))
            put(own, hypothesis,
                (Observation){.variation = VARIED_ASSEMBLY,
                              .label = label,
                              .is_aimed = hypothesis == edited,
                              .presence = presence_after_edit(edited, hypothesis),
                              .loss_share = result.loss_share,
                              .address = result.address});
    judge(own);
}

// `seen` says how `build` was made, and how much of the loss it has.
static void observe(const CauseSearch *own, const CellResults *build, Observation seen)
{
    const Diagnosis *diagnosis = own->search->diagnosis;
    const Contrast *slow = diagnosis->contrast;
    g_autoptr(Contrast) third = contrast_new(
        slow->base, build, pow(diagnosis->scale.ratio, seen.loss_share.value), slow->layout);
    third->cell = slow->cell; // the rules are to see other code, and nothing else
    third->is_trained_on_run = slow->is_trained_on_run;
    contrast_pair_sites(third);
    array_for_each (const Hypothesis, hypothesis, own->hypotheses) {
        seen.is_aimed = seen.variation != VARIED_OTHER_CELL &&
                        cause_is_aimed_at(&hypothesis->cause, seen.label);
        seen.presence = hypothesis_find_presence(own->hypotheses, hypothesis, third, &seen);
        put(own, hypothesis, seen);
    }
    judge(own);
}

// With the counts of a build that is rid of the loss, says how the slow cell differs from it. The
// two have one compiler, so that is a closer comparison than with the base.
static void study_cure(CauseSearch *own, const Recipe *recipe, CellResults cured, Observation seen)
{
    Search *search = own->search;
    const Diagnosis *diagnosis = search->diagnosis;
    g_autoptr(GArray) counted = cured.counted = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(Rebuild) built =
        diagnosis->contrast->is_counted ? timing_build(search, &recipe, 1) : NULL;
    if (built &&
        !counts_take(search, &(Counting){plan_builds(built->plan, 0)[0], &cured, counted}, 1))
        observe(own, &cured, seen);
    search->stopped |= search->error != NULL;
    g_autoptr(Diagnosis) closer = diagnosis_between(
        &cured, diagnosis->contrast->cell, pow(diagnosis->scale.ratio, 1 - seen.loss_share.value));
    g_autofree char *text = closer->causes->len ? diagnosis_word(closer, NULL) : NULL;
    own->of_cure = g_intern_string(text ? text : "");
    own->kind_of_cure = text ? diagnosis_root(closer)->kind : CAUSE_OTHER;
}

static Interval share_of_loss(double loss, Interval ratio)
{
    return (Interval){log(ratio.value) / log(loss), log(ratio.low) / log(loss),
                      log(ratio.high) / log(loss)};
}

static Variation variation_of(Side side)
{
    return side == SIDE_BASE ? VARIED_BASE_FLAGS : VARIED_CELL_FLAGS;
}

// It borrows from the search's parts. NULL for flags that cannot be read.
static Recipe *recipe_with(const CauseSearch *own, Side side, const char *flags, gboolean is_whole)
{
    g_autoptr(Extra) plain = extra_from_label(flags);
    if (!plain)
        return NULL;
    Extra *extra = dialect_fit(search_build(own->search, side), plain);
    extra->is_profiled = TRUE;
    g_ptr_array_add(own->extras, extra);
    return is_whole ? extra_apply(extra, search_side(own->search, side)->recipe)
                    : parts_recipe(own->parts[side], extra);
}

static void observe_flags(CauseSearch *own, Side side, const char *flags, Interval loss_share,
                          gboolean is_whole)
{
    const Observation seen = {
        .variation = variation_of(side), .label = flags, .loss_share = loss_share};
    g_autoptr(Recipe) recipe =
        is_observed(own, seen.variation, flags) ? NULL : recipe_with(own, side, flags, is_whole);
    const CellResults *build = recipe ? timing_profile(own->search, recipe) : NULL;
    if (!build || build->outcome.status != STATUS_OK)
        return;
    observe(own, build, seen);
    if (side == SIDE_CELL && loss_share.high < SHARE_OF_A_LOSS && !own->of_cure &&
        !hypotheses_proven(own->hypotheses))
        study_cure(own, recipe, *build, seen);
}

static gboolean any_stands(const CauseSearch *own)
{
    array_for_each (const Hypothesis, hypothesis, own->hypotheses)
        if (hypothesis->standing != STANDING_REFUTED &&
            hypothesis_most_share(hypothesis) >= LEAST_TO_TEST)
            return TRUE;
    return FALSE;
}

// The steps of one role in the searches for a cure and a pass, where they say fast or slow.
static void observe_steps(CauseSearch *own, SearchRole role, double until_seconds)
{
    Search *search = own->search;
    const WorkloadResults *workload = search_workload(search);
    const SearchRecord *cure = searches_find(workload, &search->spec.pair, SEARCH_CURE),
                       *pass = searches_find(workload, &search->spec.pair, SEARCH_PASS);
    array_for_each (const SearchStep, step, workload->search_steps) {
        if (step->role != role || step->status != STATUS_OK || !(step->loss.value > 1) ||
            !((cure && step->search == cure->number) || (pass && step->search == pass->number)))
            continue;
        // A cure that has given way to a pass's flag changes more than that does.
        if (search->diagnosis->found_cure && search->diagnosis->found_cure->before == step->label)
            continue;
        if (search->stopped || (own->of_cure && !any_stands(own)) ||
            search_seconds(search) > until_seconds)
            return;
        const Side side =
            step->question == step_question(role, search->cell.recipe, NULL, step->label)
                ? SIDE_CELL
                : SIDE_BASE;
        // A step on the base has the slow cell against the changed base.
        const Interval gap = share_of_loss(step->loss.value, step->ratio);
        const Interval has =
            side == SIDE_CELL ? gap : (Interval){1 - gap.value, 1 - gap.high, 1 - gap.low};
        // The whole build of a proof that stands has been left for this search.
        if (has.high < SHARE_OF_A_LOSS || (has.low > SHARE_OF_A_LOSS && any_stands(own)))
            observe_flags(own, side, step->label, has,
                          search->spec.request.is_brief && ruling_stands(step->ruling));
    }
}

static void observe_cells(const CauseSearch *own)
{
    const Assessment *run = own->search->assessment;
    const Contrast *slow = own->search->diagnosis->contrast;
    for (guint i = 0; i < run->workload->cell_count && any_stands(own); i++) {
        const CellResults *cell = &run->workload->cells[i];
        const char *name = grid_cell(run->results->grid, i)->id;
        if (cell == slow->base || cell == slow->cell || cell->instructions->len == 0 ||
            is_observed(own, VARIED_OTHER_CELL, name))
            continue;
        const Judgement judged = assessment_judge(run, own->search->spec.pair.base, i);
        const Interval has = share_of_loss(own->search->stored.ratio, judgement_interval(judged));
        // A cell that is far faster than the base has won time in ways of its own.
        if (has.high < SHARE_OF_A_LOSS && has.low > -SHARE_OF_A_LOSS)
            observe(
                own, cell,
                (Observation){.variation = VARIED_OTHER_CELL, .label = name, .loss_share = has});
    }
}

// Until one is proven, and then for those that it may follow from.
static gboolean is_worth_testing(const CauseSearch *own, const Hypothesis *hypothesis)
{
    const Hypothesis *proven = hypotheses_proven(own->hypotheses);
    return !own->search->stopped && own->new_builds < MOST_NEW_BUILDS &&
           hypothesis->standing != STANDING_REFUTED &&
           hypothesis_most_share(hypothesis) >= LEAST_TO_TEST &&
           (!proven || (hypothesis < proven && cause_leads_to(&hypothesis->cause, &proven->cause)));
}

// Returns whether the flag gave a build of its own.
static gboolean try_flags(CauseSearch *own, Side side, const char *flags)
{
    Search *search = own->search;
    const WorkloadResults *workload = search_workload(search);
    g_auto(GStrv) words = words_split(flags, NULL);
    const guint cell = side == SIDE_BASE ? search->spec.pair.base : search->spec.pair.cell;
    if (is_observed(own, variation_of(side), flags) ||
        (cell_price_of_adding(workload, cell, WORDS(words)).costs &&
         !workload_record_is_checked(&workload->record)))
        return FALSE;
    g_autoptr(Recipe) recipe = recipe_with(own, side, flags, FALSE);
    SearchStep step;
    own->new_builds++;
    if (search_is_behind(search, ROLE_TRIAL, &search->base,
                         &(Candidate){.label = flags, .recipe = recipe}, SHARE_OF_A_LOSS,
                         &step) == ANSWER_STOP ||
        step.status != STATUS_OK || !(step.loss.low > 1))
        return FALSE;
    observe_flags(own, side, flags, share_of_loss(step.loss.value, step.ratio), FALSE);
    return TRUE;
}

// On the slow cell the flags are to take the change out, and on the base to put it in.
static void try_hints(CauseSearch *own, const Hypothesis *hypothesis, Side side)
{
    const Cause *cause = &hypothesis->cause;
    // Of the new builds only the first that cures is counted, and the others could show nothing.
    if (cause->rule->needs_counts && (side == SIDE_BASE || own->of_cure))
        return;
    const Toolchain *toolchain = search_build(own->search, side)->toolchain;
    const Hint *hint = side == SIDE_CELL
                           ? dialect_of(toolchain)->hints
                           : hints_that_make(cell_family(own->search->diagnosis->contrast->base));
    for (guint tried = 0;
         hint->flags && tried < MOST_FLAGS_FOR_A_KIND && is_worth_testing(own, hypothesis); hint++)
        if (hint->kinds >> cause->kind & 1 && cause_is_aimed_at(cause, hint->flags))
            tried += try_flags(own, side, hint->flags) ? 1 : 0;
}

// NULL unless it is of a kind that the base has not shown, and so has not been told or refuted.
static const char *find_news_of_cure(const CauseSearch *own)
{
    array_for_each (const Hypothesis, hypothesis, own->hypotheses)
        if (hypothesis->cause.kind == own->kind_of_cure &&
            (hypothesis->standing == STANDING_REFUTED || hypothesis->cause.share >= LEAST_TO_TEST))
            return NULL;
    return own->of_cure && *own->of_cure ? own->of_cure : NULL;
}

static void search_cause(Search *search)
{
    g_autoptr(GPtrArray) extras = extras_new();
    g_autoptr(Parts) base = parts_new(search, SIDE_BASE);
    g_autoptr(Parts) cell = parts_new(search, SIDE_CELL);
    CauseSearch own = {search, search->diagnosis->hypotheses, .parts = {base, cell},
                       .extras = extras};
    judge(&own);
    array_for_each (const Hypothesis, hypothesis, own.hypotheses)
        if (!search->stopped && !hypotheses_proven(own.hypotheses))
            try_edit(&own, hypothesis);
    observe_steps(&own, ROLE_PROOF, INFINITY);
    observe_cells(&own);
    observe_steps(&own, ROLE_TRIAL,
                  search_seconds(search) +
                      fmax(LEAST_LOOKING_SECONDS,
                           search->diagnosis->contrast->cell->outcome.compile_seconds));
    array_for_each (const Hypothesis, hypothesis, own.hypotheses) {
        try_hints(&own, hypothesis, SIDE_BASE);
        try_hints(&own, hypothesis, SIDE_CELL);
    }
    if (search->record.state == SEARCH_UNFINISHED)
        search_end(search, hypotheses_proven(own.hypotheses) ? SEARCH_FOUND : SEARCH_NOTHING,
                   find_news_of_cure(&own));
}

static const char *objection(const Regression *regression)
{
    const Diagnosis *diagnosis = regression->diagnosis;
    if (!diagnosis_is_of_loss(diagnosis) || diagnosis->places->len == 0)
        return "no code is known to hold the loss";
    return diagnosis->contrast->layout == LAYOUT_EXPLAINS ? "the layout check has tested it" : NULL;
}

const Searcher cause_searcher = {search_cause, FALSE, objection};
