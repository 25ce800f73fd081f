#include "runners/search/step.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/search/ruling.h"
#include "matrix/words.h"
#include "runners/builds/replay.h"
#include "runners/builds/transient.h"

// Two mixes of the builds have the same flags.
static char *identify(const Recipe *recipe)
{
    return recipe->replacement ? replacement_key(recipe->replacement) : recipe_describe(recipe);
}

const char *step_question(SearchRole role, const Recipe *reference, const Recipe *candidate,
                          const char *extra)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_autofree char *first = identify(reference);
    g_autofree char *second = candidate ? identify(candidate) : g_strdup(extra);
    char *const *subset = candidate ? candidate->profile_subset : NULL;
    checksum_add_words(sum, (const char *[]){search_role_names[role], first, second,
                                             subset ? "subset" : NULL, NULL});
    checksum_add_words(sum, WORDS(subset));
    if (candidate && candidate->revision)
        checksum_add_words(sum, (const char *[]){reference->commit ? reference->commit : "",
                                                 candidate->commit, NULL});
    return g_intern_string(g_checksum_get_string(sum));
}

SearchStep step_new(const Search *search, SearchRole role, const char *question, const char *label)
{
    return (SearchStep){.search = search->record.number,
                        .role = role,
                        .question = question,
                        .label = g_intern_string(label),
                        .status = STATUS_OK,
                        .ratio = NOT_MEASURED,
                        .loss = NOT_MEASURED,
                        .distance = NAN};
}

static gboolean asks_the_same(const SearchStep *stored, const SearchStep *step)
{
    return strcmp(stored->question, step->question) == 0;
}

// A confirmation takes nothing from the trials that led to it.
static gboolean judged_the_same(const SearchStep *stored, const SearchStep *step)
{
    return (stored->role == step->role || (stored->role == ROLE_END && step->role == ROLE_TRIAL)) &&
           step->digest && step->reference_digest && g_strcmp0(stored->digest, step->digest) == 0 &&
           g_strcmp0(stored->reference_digest, step->reference_digest) == 0;
}

static gboolean recall(const Search *search, SearchStep *step,
                       gboolean (*matches)(const SearchStep *, const SearchStep *))
{
    const GArray *steps = search_workload(search)->search_steps;
    array_for_each (const SearchStep, stored, steps) {
        if (stored->search == step->search && matches(stored, step)) {
            *step = *stored;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean step_recall(const Search *search, SearchStep *step)
{
    return recall(search, step, asks_the_same);
}

gboolean step_recall_twin(const Search *search, SearchStep *step)
{
    const SearchStep own = *step;
    if (!recall(search, step, judged_the_same))
        return FALSE;
    step->role = own.role;
    step->question = own.question;
    step->label = own.label;
    step->rounds = 0;
    return TRUE;
}

static char *describe(const SearchStep *step)
{
    if (step->status != STATUS_OK)
        return g_strdup_printf("untestable, %s: %s", status_names[step->status], step->detail);
    if (step->role == ROLE_CHECK)
        return g_strdup("works");
    if (step->role == ROLE_PROOF)
        return g_strdup(ruling_words(step->ruling));
    const char *untimed = step->rounds             ? ""
                          : step->ratio.value == 1 ? " (the same binary)"
                                                   : " (a binary already judged)";
    return isnan(step->loss.value)
               ? g_strdup_printf("%+.1f%%%s", 100 * (step->ratio.value - 1), untimed)
               : g_strdup_printf("%+.1f%% where the loss is %+.1f%%%s",
                                 100 * (step->ratio.value - 1), 100 * (step->loss.value - 1),
                                 untimed);
}

gboolean step_put(Search *search, const SearchStep *step)
{
    store_put(search->spec.store, TABLE_SEARCH_STEPS, (Place){search->spec.workload, 0}, step);
    search->advanced = TRUE;
    if (step->role == ROLE_SCREEN || search->stopped)
        return !search->stopped;
    search->stopped = !store_commit(search->spec.store, &search->error);
    transient_drop_judged(search->cache);
    g_autofree char *result = describe(step);
    g_autofree char *line = g_strdup_printf(
        "step %u: %s%s: %s", workload_results_count_steps(search_workload(search), step->search),
        step->role == ROLE_CONFIRMATION ? "confirming " : "", step->label, result);
    g_debug("%s", line);
    step_announce(search, "searching", line);
    return !search->stopped;
}

double step_seconds_left(const Search *search)
{
    const double budget = search->spec.request.budget_seconds;
    if (budget <= 0)
        return INFINITY;
    return search->advanced ? budget - search_seconds(search) : budget;
}

// Time spent waiting for a busy machine's CPUs counts for little, or the answer would depend on
// load.
gboolean step_has_patience(const Search *search)
{
    enum { SECONDS = 30, BUILDS = 4, ROUNDS = 20, MOST_SLOWDOWN = 3 };
    const double passed = search_seconds(search),
                 spent = CLAMP(search_cpu_seconds(search), passed / MOST_SLOWDOWN, passed);
    return !search->spec.request.is_brief ||
           spent < SECONDS + BUILDS * search_build(search, SIDE_CELL)->compile_seconds +
                       ROUNDS * search->spec.round_seconds;
}

void step_announce(const Search *search, const char *activity, const char *state)
{
    const Progress *progress = search->spec.progress;
    const double left = step_seconds_left(search);
    const gboolean is_one_of_many = search->assessment->results->workloads->len > 1;
    progress->update(progress->data,
                     &(ProgressEvent){is_one_of_many ? search_workload(search)->record.name : NULL,
                                      activity, state, isinf(left) ? NAN : left, TRUE});
}
