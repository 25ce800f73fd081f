#include "runners/search/kinds.h"

#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/reduce/reducers.h"
#include "runners/search/timing.h"

enum { LATEST_MAJOR = 40 };

static const char *against_reducing(const Regression *regression)
{
    if (!regression->diagnosis->site)
        return "no code is known to hold the loss";
    if (regression_has_same_code(regression))
        return "both sides have the same code";
    return reducers_have_cvise() ? NULL : "C-Vise is not installed";
}

extern const Searcher counts_searcher, cause_searcher, files_searcher, cure_searcher, pass_searcher,
    flags_searcher, profile_searcher, compilers_searcher, commits_searcher, revisions_searcher;
static const Searcher reduce_searcher = {search_reduce, FALSE, against_reducing};

static const Searcher *const searchers[SEARCH_KIND_COUNT] = {
    [SEARCH_COUNTS] = &counts_searcher,   [SEARCH_CAUSE] = &cause_searcher,
    [SEARCH_FILES] = &files_searcher,     [SEARCH_CURE] = &cure_searcher,
    [SEARCH_PASS] = &pass_searcher,       [SEARCH_FLAGS] = &flags_searcher,
    [SEARCH_PROFILE] = &profile_searcher, [SEARCH_COMPILERS] = &compilers_searcher,
    [SEARCH_COMMITS] = &commits_searcher, [SEARCH_REVISIONS] = &revisions_searcher,
    [SEARCH_REDUCE] = &reduce_searcher,
};

int searches_make(const SearchSpec *spec, GError **error)
{
    g_autoptr(Search) search = search_open(spec, error);
    if (!search)
        return NO_INDEX;
    const Searcher *searcher = searchers[spec->request.kind];
    if (!searcher->needs_loss || search_confirm_loss(search))
        searcher->run(search);
    return search_close(search, error) ? search->record.number : NO_INDEX;
}

// Versions that are installed side by side are named as gcc-11 and clang-19 are.
void regression_find_compilers(Regression *regression)
{
    const Toolchain *own = regression->cell->toolchain;
    for (int major = 1; major <= MAX(LATEST_MAJOR, own->major); major++) {
        const Build *side = major == own->major ? regression->cell : regression->base;
        const gboolean in_use =
            side->toolchain->family == own->family && side->toolchain->major == major;
        g_autofree char *command = in_use ? words_join(WORDS(side->recipe->compiler))
                                          : g_strdup_printf("%s-%d", own->name, major);
        g_autofree char *path = in_use ? NULL : g_find_program_in_path(command);
        if (in_use || path)
            words_append(&regression->compilers, command);
        regression->other_compilers += path != NULL;
    }
}

const char *regression_objection(const Regression *regression, SearchKind kind)
{
    const SearchKindRow *row = &search_kinds[kind];
    const Recipe *base = regression->base->recipe, *cell = regression->cell->recipe;
    if (recipes_differ_in_revision(base, cell) != row->of_revisions)
        return row->of_revisions ? "the source is the same" : "the source differs";
    if (!row->of_revisions && !row->sees_settings &&
        (base->bolt != cell->bolt || recipes_find_other_setting(base, cell)))
        return "the two differ in BOLT or in their environment";
    if (row->is_for_bug && !search_may_be_bug(regression->diagnosis))
        return "the compiler does as it was asked";
    return searchers[kind]->objection ? searchers[kind]->objection(regression) : NULL;
}

double regression_search_seconds(const Regression *regression, SearchKind kind,
                                 double round_seconds)
{
    enum { BUILDS = 2, ROUNDS = 15, OWN_SECONDS = 2 };
    const Build *cell = regression->cell;
    const double build_seconds = cell->compile_seconds * (recipe_trains(cell->recipe) ? 2 : 1);
    const double seconds = BUILDS * build_seconds + ROUNDS * round_seconds + OWN_SECONDS;
    return kind == SEARCH_COMPILERS ? seconds * regression->other_compilers : seconds;
}
