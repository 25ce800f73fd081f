// The functions whose profile causes a loss. The good end is the PGO build with no records, not the
// build without PGO, since the flag also switches other options.
#include "runners/search/kinds.h"

#include <math.h>

#include "matrix/search/subset.h"
#include "matrix/words.h"
#include "runners/builds/pgo/functions.h"
#include "runners/search/timing.h"

typedef struct {
    Search *search;
    const GArray *functions; // TrainedFunction
    const gboolean *barred;  // those to leave out whatever is chosen; may be NULL
} FunctionSet;

static char **ids_of(const FunctionSet *set, const gboolean *chosen, gboolean wanted)
{
    g_auto(GStrv) ids = g_new0(char *, 1);
    for (guint i = 0; i < set->functions->len; i++)
        if (chosen[i] == wanted && !(set->barred && set->barred[i]))
            words_append(&ids,
                         trained_function_id(&g_array_index(set->functions, TrainedFunction, i)));
    return g_steal_pointer(&ids);
}

static Recipe *with_subset(const Search *search, char **ids)
{
    Recipe *recipe = recipe_copy(search->cell.recipe);
    recipe->profile_subset = g_strdupv(ids);
    return recipe;
}

static Answer test(void *data, const gboolean *chosen)
{
    const FunctionSet *set = data;
    g_auto(GStrv) ids = ids_of(set, chosen, TRUE);
    g_autofree char *label = g_strv_length(ids) == 1
                                 ? g_strconcat("the profile of ", *ids, NULL)
                                 : g_strdup_printf("the profile of %u of %u functions",
                                                   g_strv_length(ids), set->functions->len);
    g_autoptr(Recipe) recipe = with_subset(set->search, ids);
    const Candidate candidate = {.label = label, .recipe = recipe};
    return search_has_loss(set->search, &candidate);
}

static double ratio_alone(const FunctionSet *set, const gboolean *chosen)
{
    Search *search = set->search;
    g_auto(GStrv) ids = ids_of(set, chosen, TRUE);
    g_autoptr(Recipe) recipe = with_subset(search, ids);
    const Candidate candidate = {.label = "the profile of one set of culprits", .recipe = recipe};
    SearchStep step;
    search_is_behind(search, ROLE_TRIAL, &search->base, &candidate, SHARE_OF_A_LOSS, &step);
    return step.ratio.value;
}

// When the rest of the profile is enough too, which set came up first is chance. NULL unless there
// is another with more of the loss.
static gboolean *find_stronger(const FunctionSet *set, const gboolean *chosen)
{
    FunctionSet rest = {set->search, set->functions, chosen};
    g_autofree gboolean *all = g_new0(gboolean, set->functions->len);
    for (guint i = 0; i < set->functions->len; i++)
        all[i] = TRUE;
    g_autofree gboolean *other =
        test(&rest, all) == ANSWER_YES ? subset_narrow(set->functions->len, test, &rest) : NULL;
    return other && ratio_alone(set, other) > ratio_alone(set, chosen) ? g_steal_pointer(&other)
                                                                       : NULL;
}

static void conclude(const FunctionSet *set, const gboolean *chosen)
{
    for (guint i = 0; i < set->functions->len; i++) {
        const TrainedFunction *function = &g_array_index(set->functions, TrainedFunction, i);
        const Culprit culprit = {.name = function->name,
                                 .file = *function->file ? function->file : NULL,
                                 .ratio = NOT_MEASURED};
        if (chosen[i])
            g_array_append_val(set->search->culprits, culprit);
    }
    g_auto(GStrv) ids = ids_of(set, chosen, TRUE);
    g_auto(GStrv) others = ids_of(set, chosen, FALSE);
    g_autoptr(Recipe) alone = with_subset(set->search, ids);
    g_autoptr(Recipe) rest = with_subset(set->search, others);
    search_conclude(set->search, SEARCH_FOUND, &(Candidate){.label = "the answer", .recipe = alone},
                    &(Candidate){.label = "all but the answer", .recipe = rest});
}

static void search_profile(Search *search)
{
    g_autoptr(Recipe) recipe = with_subset(search, (char *[]){NULL});
    const Candidate empty = {.label = "an empty profile", .recipe = recipe};
    const Answer without = search_has_loss(search, &empty);
    if (without == ANSWER_YES)
        search_conclude(search, SEARCH_NOT_THE_PROFILE, &empty, NULL);
    if (without == ANSWER_UNTESTABLE)
        search_end(search, SEARCH_NOTHING, "the build with an empty profile could not be judged");
    if (without != ANSWER_NO)
        return;
    // That build listed what it dropped.
    g_autoptr(Rebuild) variants = timing_build(search, &empty.recipe, 1);
    if (!variants)
        return;
    g_autoptr(GArray) functions = training_functions(plan_builds(variants->plan, 0)[0]);
    search->record.candidates = (int)functions->len;
    if (functions->len == 0) {
        search_end(search, SEARCH_NOTHING, "the profile names no functions");
        return;
    }
    FunctionSet set = {search, functions, NULL};
    g_autofree gboolean *chosen = subset_narrow(functions->len, test, &set);
    g_autofree gboolean *stronger = chosen ? find_stronger(&set, chosen) : NULL;
    if (chosen)
        conclude(&set, stronger ? stronger : chosen);
}

static const char *objection(const Regression *regression)
{
    return regression->cell->recipe->pgo == PGO_TRAINED &&
                   (regression->base->recipe->pgo == PGO_OFF ||
                    regression_lacks_training(regression))
               ? NULL
               : "the loss does not come with a profile that optmatrix trained";
}

const Searcher profile_searcher = {search_profile, TRUE, objection};
