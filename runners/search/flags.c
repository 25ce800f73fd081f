// The flags that cause a loss: first among those typed, then among the options that they imply.
#include "runners/search/kinds.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/search/subset.h"
#include "matrix/words.h"
#include "runners/search/candidates.h"
#include "runners/search/dialect.h"
#include "runners/search/part.h"
#include "runners/search/timing.h"

typedef struct {
    Search *search;
    const GArray *items; // Edit
    const Edits *typed;  // while searching those
    const Recipe *slow;  // else the recipe in which options are set back
    Parts *parts;        // if that is the slow cell's, and it is enough to make those again
} FlagSet;

// Sets back the options that are not chosen.
static Extra *extra_of(const FlagSet *set, const gboolean *chosen)
{
    g_auto(GStrv) flags = NULL;
    array_for_each (const Edit, edit, set->items)
        if (!chosen[edit_index])
            words_append(&flags, edit->from);
    return extra_new(WORDS(flags), NULL);
}

static Recipe *recipe_of(const FlagSet *set, const gboolean *chosen)
{
    g_autoptr(Extra) extra = set->typed ? NULL : extra_of(set, chosen);
    return extra ? extra_apply(extra, set->slow) : edits_apply(set->typed, chosen);
}

static char *label_of(const FlagSet *set, const gboolean *chosen)
{
    guint count = 0;
    const Edit *last = NULL;
    for (guint i = 0; i < set->items->len; i++)
        if (chosen[i]) {
            count++;
            last = &g_array_index(set->items, Edit, i);
        }
    if (count == 1)
        return g_strconcat(last->to ? "only " : "only without ", last->to ? last->to : last->from,
                           NULL);
    return g_strdup_printf("%u of %u %s", count, set->items->len,
                           set->typed ? "flags" : "implied options");
}

static Answer test(void *data, const gboolean *chosen)
{
    const FlagSet *set = data;
    g_autoptr(Extra) extra = set->parts ? extra_of(set, chosen) : NULL;
    g_autoptr(Recipe) recipe = extra ? parts_recipe(set->parts, extra) : recipe_of(set, chosen);
    g_autofree char *label = label_of(set, chosen);
    return search_has_loss(set->search, &(Candidate){.label = label, .recipe = recipe});
}

// The one item that the proven cure takes back, if that alone has the loss; or NULL. No trial has
// chosen it, so its one step is also its confirmation.
static gboolean *guess(const FlagSet *set)
{
    Search *search = set->search;
    const Culprit *cure = search->diagnosis->found_cure;
    g_autoptr(Extra) flags = cure ? extra_from_label(cure->name) : NULL;
    array_for_each (const Edit, edit, set->items) {
        if (!flags || set->items->len == 1 || candidate_undoing(edit) != flags->label)
            continue;
        g_autofree gboolean *chosen = g_new0(gboolean, set->items->len + 1);
        chosen[edit_index] = TRUE;
        g_autoptr(Recipe) alone = recipe_of(set, chosen);
        g_autofree char *label = label_of(set, chosen);
        SearchStep step;
        if (search_step(search, ROLE_CONFIRMATION, &search->base,
                        &(Candidate){.label = label, .recipe = alone}, 0, &step) &&
            answer_has_loss(step.ratio, search->record.loss.value) == ANSWER_YES)
            return g_steal_pointer(&chosen);
    }
    return NULL;
}

// Whether the loss is there with none of the items. The parts are given up unless they say no.
static Answer test_none(FlagSet *set)
{
    g_autofree gboolean *none = g_new0(gboolean, set->items->len + 1);
    if (set->parts && test(set, none) == ANSWER_NO)
        return ANSWER_NO;
    set->parts = NULL;
    return test(set, none);
}

static void add_culprits(const FlagSet *set, const gboolean *chosen, const char *implied_by)
{
    for (guint i = 0; i < set->items->len; i++) {
        const Edit *edit = &g_array_index(set->items, Edit, i);
        const Culprit culprit = {.name = edit->to ? edit->to : edit->from,
                                 .before = edit->to && !implied_by ? edit->from : NULL,
                                 .implied_by = implied_by,
                                 .removed = !edit->to,
                                 .ratio = NOT_MEASURED};
        if (chosen[i])
            g_array_append_val(set->search->culprits, culprit);
    }
}

static void conclude(const FlagSet *set, const gboolean *chosen, SearchState state)
{
    g_autofree gboolean *others = g_new0(gboolean, set->items->len + 1);
    gboolean any_other = FALSE;
    for (guint i = 0; i < set->items->len; i++)
        any_other |= others[i] = !chosen[i];
    g_autoptr(Recipe) alone = recipe_of(set, chosen);
    g_autoptr(Recipe) rest = recipe_of(set, others);
    search_conclude(set->search, state, &(Candidate){.label = "the answer", .recipe = alone},
                    any_other ? &(Candidate){.label = "all but the answer", .recipe = rest} : NULL);
}

static gboolean accepts(const Search *search, const Edit *edits, guint count)
{
    g_auto(GStrv) argv =
        words_concat(WORDS(search->toolchain->query),
                     (const char *[]){"-S", "-x", "c", "/dev/null", "-o", "/dev/null", NULL});
    for (guint i = 0; i < count; i++)
        words_append(&argv, edits[i].from);
    g_autofree char *said = child_query(WORDS(argv), search->toolchain->folder);
    return said && !*said;
}

// Edit: each option that is otherwise under `slow` than under `fast`, and can be set back.
static GArray *implied_options(const Search *search, const Recipe *fast, const Recipe *slow)
{
    GArray *edits = dialect_differences(dialect_of(search->toolchain), fast, slow);
    for (guint i = accepts(search, (Edit *)edits->data, edits->len) ? 0 : edits->len; i-- > 0;)
        if (!accepts(search, &g_array_index(edits, Edit, i), 1))
            g_array_remove_index(edits, i);
    return edits;
}

// The slow command stays as it is, and options are set back in it: -O2 with all of the flags of
// -O3 is not -O3.
static void look_within(const FlagSet *typed, const gboolean *chosen)
{
    Search *search = typed->search;
    g_autofree gboolean *plain = g_new0(gboolean, typed->items->len + 1);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < typed->items->len; i++) {
        const Edit *edit = &g_array_index(typed->items, Edit, i);
        plain[i] = chosen[i] && !edit_implies_options(edit);
        if (chosen[i] && !plain[i])
            g_string_append_printf(whole, "%s%s%s", whole->len ? " " : "",
                                   edit->to ? "" : "the lack of ",
                                   edit->to ? edit->to : edit->from);
    }
    g_autoptr(Recipe) fast = recipe_of(typed, plain);
    g_autoptr(Recipe) slow = recipe_of(typed, chosen);
    g_autoptr(GArray) options = implied_options(search, fast, slow);
    g_autofree char *own = recipe_describe(slow), *cells = recipe_describe(search->cell.recipe);
    g_autoptr(Parts) parts =
        search->watched && strcmp(own, cells) == 0 ? parts_new(search, SIDE_CELL) : NULL;
    FlagSet implied = {search, options, NULL, slow, parts};
    g_autofree gboolean *found = guess(&implied);
    Answer without = found ? ANSWER_NO : ANSWER_UNTESTABLE;
    if (!found && options->len)
        without = test_none(&implied);
    search->record.candidates += (int)options->len;
    if (without != ANSWER_NO) {
        add_culprits(typed, chosen, NULL);
        conclude(typed, chosen, without == ANSWER_YES ? SEARCH_FOUND_WHOLE : SEARCH_FOUND);
        return;
    }
    found = found ? found : subset_narrow(options->len, test, &implied);
    if (!found)
        return;
    add_culprits(typed, plain, NULL);
    add_culprits(&implied, found, g_intern_string(whole->str));
    conclude(&implied, found, SEARCH_FOUND);
}

static void search_flags(Search *search)
{
    g_autoptr(Edits) edits = edits_between(search->base.recipe, search->cell.recipe);
    FlagSet typed = {search, edits->edits, edits, NULL, NULL};
    search->record.candidates = (int)edits->edits->len;
    if (edits->edits->len == 0) {
        search_end(search, SEARCH_NOTHING, "the two differ only in the order of their flags");
        return;
    }
    g_autofree gboolean *chosen = guess(&typed);
    chosen = chosen ? chosen : subset_narrow(edits->edits->len, test, &typed);
    if (chosen)
        look_within(&typed, chosen);
}

static const char *objection(const Regression *regression)
{
    if (regression->base->toolchain->family != regression->cell->toolchain->family)
        return "the two compilers do not mean the same by a flag";
    g_autoptr(Edits) edits = edits_between(regression->base->recipe, regression->cell->recipe);
    const GArray *all = edits->edits;
    const gboolean can_look_within = all->len == 1 &&
                                     dialect_of(regression->cell->toolchain)->in_force &&
                                     edit_implies_options(&g_array_index(all, Edit, 0));
    return all->len > 1 || can_look_within ? NULL : "the two differ in a single option";
}

const Searcher flags_searcher = {search_flags, TRUE, objection};
