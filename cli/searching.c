#include "cli/searching.h"

#include "cli/terminal.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"
#include "runners/search/kinds.h"

#include <math.h>

// All that decides the steps besides the pair, so that only the same search resumes.
static char **describe_request(const SearchRequest *request)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const Repository *repository = request->repository;
    if (request->candidates)
        g_strv_builder_addv(words, (const char **)request->candidates);
    if (request->compilers)
        g_strv_builder_addv(words, (const char **)request->compilers);
    if (repository)
        g_strv_builder_add_many(
            words, g_array_index(repository->route, Commit, 0).hash,
            g_array_index(repository->route, Commit, repository->route->len - 1).hash,
            repository->build, repository->compiler, NULL);
    return g_strv_builder_end(words);
}

static void carry_out(const SearchRequest *request, Search *search)
{
    // Over a repository the two ends are its good and its bad commit.
    if (request->kind == SEARCH_COMMITS)
        search_commits(search, request->repository);
    else if (request->kind == SEARCH_REVISIONS)
        search_revisions(search);
    else if (request->kind == SEARCH_CURE) // these two have both ends in every heat
        search_cure(search, request->candidates);
    else if (request->kind == SEARCH_PASS)
        search_pass(search);
    else if (request->kind == SEARCH_REDUCE)
        search_reduce(search);
    else if (request->loss.low > 1)
        search->record.loss = request->loss;
    else if (!search_confirm_loss(search))
        return;
    if (request->kind == SEARCH_FLAGS)
        search_flags(search);
    else if (request->kind == SEARCH_PROFILE)
        search_profile(search);
    else if (request->kind == SEARCH_COMPILERS)
        search_compilers(search, request->compilers, request->only_large_steps);
}

int searching_run(const SearchRequest *request, const Subject *subject, const char *folder,
                  GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;
    g_auto(GStrv) arguments = describe_request(request);
    interrupt_catch_signals();
    Progress *progress = terminal_progress_new();
    const SearchSpec spec = {
        subject->store,
        folder,
        analysis->index,
        pair,
        request->kind,
        WORDS(arguments),
        request->budget_seconds,
        fmax(analysis_run_seconds(analysis, pair.base) + analysis_run_seconds(analysis, pair.cell),
             0),
        progress};
    g_autoptr(Search) search = search_open(&spec, error);
    if (search)
        carry_out(request, search);
    terminal_progress_free(progress);
    return search && search_close(search, error) ? search->record.number : NO_INDEX;
}
