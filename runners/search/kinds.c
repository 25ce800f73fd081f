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
static char **find_compilers(Regression *regression)
{
    const Toolchain *own = regression->cell->toolchain;
    g_auto(GStrv) commands = g_new0(char *, 1);
    for (int major = 1; major <= MAX(LATEST_MAJOR, own->major); major++) {
        const Build *side = major == own->major ? regression->cell : regression->base;
        const gboolean in_use =
            side->toolchain->family == own->family && side->toolchain->major == major;
        g_autofree char *command = in_use ? words_join(WORDS(side->recipe->compiler))
                                          : g_strdup_printf("%s-%d", own->name, major);
        g_autofree char *path = in_use ? NULL : g_find_program_in_path(command);
        if (in_use || path)
            words_append(&commands, command);
        regression->other_compilers += path != NULL;
    }
    return g_steal_pointer(&commands);
}

static const char *find_objection(SearchKind kind, const Regression *regression)
{
    const SearchKindRow *row = &search_kinds[kind];
    const Recipe *base = regression->base->recipe, *cell = regression->cell->recipe;
    if (recipes_differ_in_revision(base, cell) != row->of_revisions)
        return row->of_revisions ? "the source is the same" : "the source differs";
    if (!row->of_revisions && !row->sees_settings &&
        (base->bolt != cell->bolt || recipes_find_other_setting(base, cell)))
        return "the two differ in BOLT or in their environment";
    return searchers[kind]->objection ? searchers[kind]->objection(regression) : NULL;
}

SearchList *search_list_new(const Build *base, const Build *cell, const Diagnosis *diagnosis)
{
    Regression regression = {base, cell, diagnosis, 0};
    SearchList *list = g_new0(SearchList, 1);
    list->kinds = g_array_new(FALSE, FALSE, sizeof(SearchKind));
    list->compilers = find_compilers(&regression);
    for (SearchKind kind = 0; kind < SEARCH_KIND_COUNT; kind++) {
        const char *objection = find_objection(kind, &regression);
        if (objection)
            g_debug("no %s search: %s", search_kind_names[kind], objection);
        else if (search_kinds[kind].finds == FINDS_CASE)
            list->reduces = TRUE;
        else
            g_array_append_val(list->kinds, kind);
    }
    return list;
}

void search_list_free(SearchList *list)
{
    g_array_unref(list->kinds);
    g_strfreev(list->compilers);
    g_free(list);
}
