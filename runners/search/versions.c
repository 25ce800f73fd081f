// The compilers, or the commits of a compiler or of the user's program, at which the time changes.
// All else is as in the slow cell.
#include "runners/search/kinds.h"

#include <math.h>

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/search/breaks.h"
#include "matrix/search/edits.h"
#include "matrix/stats/schedule.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/revision.h"
#include "runners/search/timing.h"

// A list may hold a loss and its recovery, so a list this short is measured whole.
enum { LIST_ANCHORS = 12, COMMIT_ANCHORS = 2, SHORT_HASH = 12 };
// The builds of more would not all be kept until their steps.
enum { MOST_BUILT_AHEAD = 6 };

typedef struct {
    Search *search;
    guint count;
    const char *const *compilers; // or else
    const GArray *route;          // Commit
    const Repository *repository; // of the compiler; NULL when the commits are the user's
    double least_step;            // the smallest ratio worth finding; 0 for the run's threshold
    Break building;
} History;

static const Commit *commit_at(const History *history, guint point)
{
    g_assert(history->route);
    return &g_array_index(history->route, Commit, point);
}

static gboolean build_compiler(const Candidate *candidate, double seconds_left, char **problem,
                               GError **error)
{
    const History *history = candidate->data;
    // Either may have been removed since it was checked, to keep to the bound on disk.
    const guint points[] = {history->building.before, history->building.after};
    for (gsize i = 0; i < G_N_ELEMENTS(points) && !*problem; i++)
        if (!repository_build(history->repository, commit_at(history, points[i])->hash,
                              seconds_left, history->search->spec.progress, problem, error))
            return FALSE;
    return TRUE;
}

// As the user typed it.
static char *compiler_at(const History *history, guint point)
{
    return history->repository
               ? repository_compiler(history->repository, commit_at(history, point)->hash)
               : g_strdup(history->compilers[point]);
}

static const char *label_at(const History *history, guint point)
{
    g_autofree char *label = history->route ? g_strndup(commit_at(history, point)->hash, SHORT_HASH)
                                            : compiler_at(history, point);
    return g_intern_string(label);
}

static const char *label_of(const History *history, Break span)
{
    return word_intern(g_strconcat(label_at(history, span.after), " against ",
                                   label_at(history, span.before), NULL));
}

static Recipe *recipe_at_revision(const Recipe *slow, const char *name)
{
    Recipe *recipe = recipe_copy(slow);
    g_free(recipe->revision);
    g_free(recipe->commit);
    recipe->revision = g_strdup(name);
    recipe->commit = strcmp(name, WORK_TREE) == 0 ? NULL : g_strdup(name);
    return recipe;
}

// The slow cell at that revision, or with that compiler and any flags that come with it.
static Recipe *recipe_at(const History *history, guint point)
{
    const Recipe *slow = history->search->cell.recipe;
    if (history->route && !history->repository)
        return recipe_at_revision(slow, commit_at(history, point)->hash);
    g_autofree char *typed = compiler_at(history, point);
    g_auto(GStrv) flags = recipe_typed_flags(slow);
    Level *level = level_new("");
    Recipe *recipe = recipe_copy(slow);
    level_set_command(level, typed, NULL);
    recipe_set_compiler(recipe,
                        level->compiler ? WORDS(level->compiler) : (const char *[]){typed, NULL});
    recipe_clear_flags(recipe);
    recipe_add_flags(recipe, WORDS(level->flags));
    recipe_add_flags(recipe, WORDS(flags));
    level_free(level);
    return recipe;
}

static gboolean check(History *history, guint point, SearchStep *step)
{
    g_autoptr(Recipe) recipe = recipe_at(history, point);
    const Candidate candidate = {label_at(history, point), recipe,
                                 history->repository ? build_compiler : NULL, history};
    history->building = (Break){point, point};
    return search_step(history->search, ROLE_CHECK, &history->search->base, &candidate, 0, step);
}

static Answer works(void *data, guint point)
{
    SearchStep step;
    if (!check(data, point, &step))
        return ANSWER_STOP;
    return step.status == STATUS_OK ? ANSWER_YES : ANSWER_UNTESTABLE;
}

static gboolean compare(History *history, SearchRole role, Break span, SearchStep *step)
{
    g_autoptr(Recipe) before = recipe_at(history, span.before);
    g_autoptr(Recipe) after = recipe_at(history, span.after);
    const Candidate candidate = {label_of(history, span), after,
                                 history->repository ? build_compiler : NULL, history};
    history->building = span;
    return search_step(history->search, role, &(Candidate){.recipe = before}, &candidate,
                       history->least_step, step);
}

static Answer differ(void *data, guint earlier, guint later)
{
    SearchStep step;
    if (!compare(data, ROLE_TRIAL, (Break){earlier, later}, &step))
        return ANSWER_STOP;
    return verdict_is_change(step.verdict) ? ANSWER_YES : ANSWER_NO;
}

static const char *name_at(const History *history, guint point)
{
    return history->route ? commit_at(history, point)->hash : history->compilers[point];
}

// "gcc 12.2.0"; a path tells a maintainer little.
static char *version_at(const History *history, guint point)
{
    g_autoptr(Recipe) recipe = recipe_at(history, point);
    const Toolchain *toolchain =
        toolchains_find(history->search->cache->toolchains, WORDS(recipe->compiler),
                        WORDS(recipe->flags), recipe->workload->root, NULL);
    return toolchain
               ? pattern_replace("^.*(gcc|clang) version (\\S+).*", toolchain->version, "\\1 \\2")
               : g_strdup("unknown");
}

static const char *describe_break(const History *history, Break span)
{
    g_autofree char *before = version_at(history, span.before);
    g_autofree char *after = version_at(history, span.after);
    g_autofree char *text = g_strconcat(after, " against ", before, NULL);
    return strcmp(before, after) == 0 ? NULL : g_intern_string(text);
}

static void add_culprit(const History *history, Break span, const SearchStep *step)
{
    const guint untested = span.after - span.before - 1;
    // Any of those in between may be the one, so none is named alone.
    g_autofree char *range = untested ? g_strconcat(name_at(history, span.before), "..",
                                                    name_at(history, span.after), NULL)
                                      : NULL;
    // Going back along a branch, the change is that a commit is no longer there.
    const gboolean undone = history->route && !untested && commit_at(history, span.before)->undone;
    const guint named = undone ? span.before : span.after;
    const Culprit culprit = {
        .name = g_intern_string(range ? range : name_at(history, named)),
        .before = name_at(history, undone ? span.after : span.before),
        .versions = history->route ? NULL : describe_break(history, span),
        .subject = history->route && !untested ? commit_at(history, named)->subject : NULL,
        .removed = undone,
        .untested = (int)untested,
        .ratio = step->ratio};
    g_array_append_val(history->search->culprits, culprit);
}

static gboolean is_side(const History *history, guint point, Side side)
{
    g_autoptr(Recipe) recipe = recipe_at(history, point);
    g_autofree char *own = recipe_describe(recipe);
    g_autofree char *other = recipe_describe(search_side(history->search, side)->recipe);
    return strcmp(own, other) == 0;
}

// The two cells themselves have just been timed on fresh rounds.
static gboolean confirm(History *history, Break span, SearchStep *step)
{
    *step = (SearchStep){.ratio = history->search->record.loss, .verdict = VERDICT_SLOWER};
    return (history->least_step > 0 && is_side(history, span.before, SIDE_BASE) &&
            is_side(history, span.after, SIDE_CELL)) ||
           compare(history, ROLE_CONFIRMATION, span, step);
}

static void find_breaks(History *history, guint anchors)
{
    Search *search = history->search;
    search->record.candidates = (int)history->count;
    g_autoptr(GArray) breaks =
        breaks_find(&(Timeline){works, differ, history}, history->count, anchors);
    for (guint i = 0; breaks && i < breaks->len; i++) {
        const Break span = g_array_index(breaks, Break, i);
        SearchStep trial, step;
        if (!compare(history, ROLE_TRIAL, span, &trial) || !confirm(history, span, &step))
            return;
        if (step.verdict != trial.verdict)
            continue;
        add_culprit(history, span, &step);
        if (step.verdict == VERDICT_SLOWER && !(step.ratio.value < search->record.ratio.value))
            search->record.ratio = step.ratio;
    }
    if (search->culprits->len)
        search_end(search, SEARCH_FOUND, NULL);
    else if (history->least_step > 0)
        search_end(search, SEARCH_NOTHING,
                   "no version was shown to differ from the next by a quarter of the loss or more");
    else
        search_end(search, breaks && breaks->len ? SEARCH_DID_NOT_HOLD : SEARCH_NOTHING, NULL);
}

// Stores what the race of all says of a compiler, and of the step to it from the one before, as the
// steps that would have asked. What a few rounds have not settled is left to those steps.
static void put_raced(const History *history, const Assessment *raced, const GPtrArray *recipes,
                      guint point)
{
    Search *search = history->search;
    const guint cell = END_COUNT + point;
    const Recipe *recipe = recipes->pdata[point];
    SearchStep step =
        step_new(search, ROLE_CHECK, step_question(ROLE_CHECK, search->base.recipe, recipe, NULL),
                 label_at(history, point));
    if (!assessment_works(raced, cell) || !step_put(search, &step) || point == 0 ||
        !assessment_works(raced, cell - 1))
        return;
    step = step_new(search, ROLE_TRIAL,
                    step_question(ROLE_TRIAL, recipes->pdata[point - 1], recipe, NULL),
                    label_of(history, (Break){point - 1, point}));
    timing_describe(raced, &(Question){cell - 1, cell, 0}, &step);
    // A race that ends so soon has settled it, though with no interval of the judge's.
    Judgement judged = assessment_judge(raced, cell - 1, cell);
    if (step.rounds < FEWEST_ROUNDS)
        judged.low = judged.high = judged.ratio;
    step.verdict = judgement_verdict(&judged, history->least_step - 1);
    if (step.verdict != VERDICT_INCONCLUSIVE)
        step_put(search, &step);
}

// A step of a quarter of the loss shows in a round or two, and is confirmed later.
static void race_all(const History *history, const GPtrArray *recipes)
{
    Question each[2 * MOST_BUILT_AHEAD];
    guint count = 0;
    for (guint cell = END_COUNT + 1; cell < END_COUNT + recipes->len; cell++) {
        each[count++] = (Question){cell - 1, cell, 1 - SHARE_OF_A_CURE};
        each[count++] = (Question){cell, cell - 1, 1 - SHARE_OF_A_CURE};
    }
    g_autoptr(Assessment) raced = timing_ask(history->search, "all the compilers", recipes,
                                             (Questions){STAKES_NOMINATE, each, .count = count});
    for (guint point = 0; raced && point < recipes->len; point++)
        put_raced(history, raced, recipes, point);
}

// Each step would build one, and a link keeps only one CPU busy.
static void build_ahead(const History *history)
{
    Search *search = history->search;
    if (history->count > MOST_BUILT_AHEAD ||
        workload_results_count_steps(search_workload(search), search->record.number) > 1)
        return;
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    for (guint point = 0; point < history->count; point++)
        g_ptr_array_add(recipes, recipe_at(history, point));
    g_autoptr(Rebuild) built = timing_build(search, (const Recipe **)recipes->pdata, recipes->len);
    // A compiler that does not work is a step's to report.
    if (g_error_matches(search->error, OPTMATRIX_ERROR, ERROR_INPUT))
        g_clear_error(&search->error);
    else
        search->stopped = !built;
    if (built && history->least_step > 0)
        race_all(history, recipes);
}

static void search_compilers(Search *search)
{
    const SearchRequest *request = &search->spec.request;
    History history = {.search = search,
                       .count = g_strv_length((char **)request->compilers),
                       .compilers = request->compilers};
    if (request->is_brief)
        history.least_step = fmax(cure_limit(search->record.loss.value),
                                  1 + search->assessment->results->run.threshold_percent / 100);
    build_ahead(&history);
    find_breaks(&history, LIST_ANCHORS);
}

static gboolean end_works(History *history, guint point, const char *option)
{
    SearchStep step;
    if (!check(history, point, &step))
        return FALSE;
    g_autofree char *problem =
        step.status == STATUS_OK ? NULL
                                 : g_strdup_printf("the %s commit cannot be tested (%s: %s)",
                                                   option, status_names[step.status], step.detail);
    if (problem)
        search_end(history->search, SEARCH_NOTHING, problem);
    return !problem;
}

static void search_route(Search *search, const GArray *route, const Repository *repository)
{
    History history = {
        .search = search, .count = route->len, .route = route, .repository = repository};
    SearchStep step;
    if (!end_works(&history, 0, "good") || !end_works(&history, history.count - 1, "bad") ||
        !compare(&history, ROLE_END, (Break){0, history.count - 1}, &step))
        return;
    if (search_note_loss(search, &step))
        find_breaks(&history, COMMIT_ANCHORS);
}

static void search_commits(Search *search)
{
    const Repository *repository = search->spec.request.repository;
    search_route(search, repository->route, repository);
}

// The work tree counts as one more commit after HEAD.
static void search_revisions(Search *search)
{
    const char *good = search->base.recipe->commit, *bad = search->cell.recipe->commit;
    const char *repository =
        search_build(search, good ? SIDE_BASE : SIDE_CELL)->checkout->repository;
    g_autofree char *head = good && bad ? NULL : git_resolve(repository, "HEAD", &search->error);
    g_autoptr(GArray) route =
        search->error ? NULL
                      : git_route(repository, good ? good : head, bad ? bad : head, &search->error);
    if (!route)
        return;
    const Commit work_tree = {WORK_TREE, "the changes that are not committed", !good};
    if (head)
        g_array_insert_val(route, good ? route->len : 0, work_tree);
    search_route(search, route, NULL);
}

static const char *against_compilers(const Regression *regression)
{
    return regression->other_compilers ? NULL : "no other version of the compiler is installed";
}

static const char *against_commits(const Regression *regression G_GNUC_UNUSED)
{
    return "no repository of the compiler was given";
}

const Searcher compilers_searcher = {search_compilers, TRUE, against_compilers};
const Searcher commits_searcher = {search_commits, FALSE, against_commits};
const Searcher revisions_searcher = {search_revisions, FALSE, NULL};
