#include <math.h>

#include "cli/commands.h"
#include "cli/conduct.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/analysis/reasons.h"
#include "reports/pages/pages.h"
#include "runners/process/interrupt.h"
#include "runners/search/kinds.h"

typedef struct {
    char *budget;
    char **candidates;
    char *repo, *good, *bad, *build, *compiler;

    SearchKind kind;
    double budget_seconds;
    char **compilers;
    Repository *repository;
} Bisection;

static void bisection_clear(Bisection *bisection)
{
    g_clear_pointer(&bisection->repository, repository_free);
    g_strfreev(bisection->candidates);
    g_strfreev(bisection->compilers);
    char *const texts[] = {bisection->budget, bisection->repo,  bisection->good,
                           bisection->bad,    bisection->build, bisection->compiler};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

// Compilers run in the workload's folder, which need not be this one.
static gboolean read_compilers(Bisection *bisection, char **typed, GError **error)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_autoptr(Toolchains) known = toolchains_new();
    g_autofree char *here = g_get_current_dir();
    for (; *typed; typed++) {
        g_autoptr(Axis) axis = axis_new("compiler");
        Level *level = axis_add_level(axis, *typed);
        if (!level_set_command(level, *typed, error) ||
            !toolchains_find(known, WORDS(level->compiler), WORDS(level->flags), here, error))
            return FALSE;
        g_auto(GStrv) words = words_split(*typed, NULL);
        g_auto(GStrv) anchored = words_anchor(WORDS(words), here);
        g_autofree char *command = words_join(WORDS(anchored));
        g_strv_builder_add(all, command);
    }
    bisection->compilers = g_strv_builder_end(all);
    return g_strv_length(bisection->compilers) > 1 ||
           fail_input(
               error,
               "give two or more compilers after --, oldest first, or a repository with --repo");
}

static gboolean read_repository(Bisection *bisection, const char *folder, GError **error)
{
    const RepositorySpec spec = {bisection->repo, bisection->good, bisection->bad, bisection->build,
                                 bisection->compiler};
    if (!spec.path || !spec.good || !spec.bad || !spec.build || !spec.compiler)
        return fail_input(
            error, "a repository takes all of --repo, --good, --bad, --build and --compiler");
    bisection->kind = SEARCH_COMMITS;
    bisection->repository = repository_open(&spec, folder, error);
    return bisection->repository != NULL;
}

static gboolean read_request(Bisection *bisection, char **operands, GError **error)
{
    static const char *const kinds[] = {"flags", "cure", "profile", "versions", NULL};
    if (!operands[0] || !operands[1])
        return fail_input(error, "give a kind and a results folder; see 'optmatrix bisect --help'");
    g_autofree char *advice = word_suggest(operands[0], kinds);
    if (!g_strv_contains(kinds, operands[0]))
        return fail_input(error, "unknown kind '%s'; %s", operands[0], advice);
    while (strcmp(kinds[bisection->kind], operands[0]) != 0)
        bisection->kind++;

    g_autoptr(Experiment) parsed = experiment_new("");
    if (bisection->budget &&
        !measure_set(&parsed->measure, "budget", bisection->budget, "--budget", error))
        return FALSE;
    bisection->budget_seconds = parsed->measure.budget_seconds;
    for (char **flags = bisection->candidates; flags && *flags; flags++) {
        g_auto(GStrv) words = words_split(*flags, error);
        if (!words || !flags_check(WORDS(words), error))
            return fail_at(error, "--candidate");
        if (bisection->kind != SEARCH_CURE || !*words || **words != '-')
            return fail_input(error,
                              "--candidate gives 'bisect cure' a flag to try, such as -fno-ivopts");
    }

    char **list = operands + 2 + (g_strcmp0(operands[2], "--") == 0);
    const gboolean names_repository = bisection->repo || bisection->good || bisection->bad ||
                                      bisection->build || bisection->compiler;
    if (bisection->kind != SEARCH_COMPILERS)
        return (!*list && !names_repository) ||
               fail_input(error, "only 'bisect versions' takes compilers or a repository");
    if (names_repository && *list)
        return fail_input(error, "give a list of compilers or a repository, not both");
    return names_repository ? read_repository(bisection, operands[1], error)
                            : read_compilers(bisection, list, error);
}

// All that decides the steps besides the pair, so that only the same search resumes.
static char **describe_request(const Bisection *bisection)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const Repository *repository = bisection->repository;
    if (bisection->candidates)
        g_strv_builder_addv(words, (const char **)bisection->candidates);
    if (bisection->compilers)
        g_strv_builder_addv(words, (const char **)bisection->compilers);
    if (repository)
        g_strv_builder_add_many(words, repository_hash(repository, 0),
                                repository_hash(repository, repository->commits->len - 1),
                                bisection->build, bisection->compiler, NULL);
    return g_strv_builder_end(words);
}

static void carry_out(const Bisection *bisection, const Analysis *analysis, Search *search)
{
    // Over a repository the two ends are its good and its bad commit.
    if (bisection->kind == SEARCH_COMMITS)
        search_commits(search, bisection->repository);
    else if (!search_confirm_loss(search))
        return;
    if (bisection->kind == SEARCH_FLAGS)
        search_flags(search);
    else if (bisection->kind == SEARCH_CURE)
        search_cure(search, WORDS(bisection->candidates),
                    reasons_symptoms(analysis, analysis->subject));
    else if (bisection->kind == SEARCH_PROFILE)
        search_profile(search);
    else if (bisection->kind == SEARCH_COMPILERS)
        search_compilers(search, WORDS(bisection->compilers));
}

// Returns the search's number, or NO_INDEX.
static int run_search(const Bisection *bisection, const Subject *subject, const char *folder,
                      GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;
    g_auto(GStrv) request = describe_request(bisection);
    interrupt_catch_signals();
    Progress *progress = terminal_progress_new();
    const SearchSpec spec = {
        subject->store,
        folder,
        analysis->index,
        pair,
        bisection->kind,
        WORDS(request),
        bisection->budget_seconds,
        fmax(analysis_seconds(analysis, pair.base) + analysis_seconds(analysis, pair.cell), 0),
        progress};
    g_autoptr(Search) search = search_open(&spec, error);
    if (search)
        carry_out(bisection, analysis, search);
    terminal_progress_free(progress);
    return search && search_close(search, error) ? search->record.number : NO_INDEX;
}

static void print_answer(const Analysis *analysis, int number)
{
    g_autoptr(Document) document = document_new();
    const Page page = {document, analysis, 2, TRUE};
    const Comparison *subject = analysis->subject;
    document_paragraph(document, say(document, "In the stored run, %s is %s%s against %s.",
                                     say_cell(&page, subject->pair.cell),
                                     say_ratio(document, subject->judgement.ratio),
                                     say_metric(&page), say_cell(&page, subject->pair.base)));
    search_add(&page, &g_array_index(analysis->workload->searches, SearchRecord, number));
    terminal_print_document(document);
}

ExitCode command_bisect(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    g_auto(Bisection) own = {0};
    const GOptionEntry entries[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &own.budget,
         "Stop after this long; the same command goes on", "SECONDS"},
        {"candidate", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &own.candidates,
         "cure: try this too; may be repeated", "FLAGS"},
        {"repo", 0, 0, G_OPTION_ARG_FILENAME, &own.repo, "versions: a compiler's git repository",
         "DIR"},
        {"good", 0, 0, G_OPTION_ARG_FILENAME, &own.good, "A commit without the regression",
         "COMMIT"},
        {"bad", 0, 0, G_OPTION_ARG_FILENAME, &own.bad, "A later one with it", "COMMIT"},
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &own.build, "Builds the compiler, in a checkout",
         "COMMAND"},
        {"compiler", 0, 0, G_OPTION_ARG_FILENAME, &own.compiler,
         "What that makes, within the checkout", "PATH"},
        {0},
    };
    const Usage usage = {
        "KIND DIR [-- COMPILER...]",
        "Finds the culprit of a stored regression, and adds it to the reports. KIND is:\n"
        "  flags     the fewest of the flags in which the two cells differ that cause it\n"
        "  cure      single flags that bring the time back\n"
        "  profile   the functions whose PGO profile causes it\n"
        "  versions  every compiler or commit at which the time changes",
        "Examples:\n"
        "  optmatrix bisect cure optmatrix-out/mcf --candidate=-fno-ivopts\n"
        "  optmatrix bisect versions optmatrix-out/mcf -- gcc-10 gcc-11 gcc-12\n"
        "  optmatrix bisect versions optmatrix-out/mcf --repo ~/gcc --good basepoints/gcc-11 \\\n"
        "      --bad basepoints/gcc-12 --build 'sh ~/build-gcc.sh' --compiler install/bin/gcc\n",
        entries, NULL};
    g_auto(GStrv) operands = subject_parse(&subject, &usage, arguments, error);
    if (!operands || !read_request(&own, operands, error) ||
        !subject_open(&subject, operands[1], STORE_WRITE, error))
        return EXIT_BAD_INPUT;
    const guint cell = subject.analysis->subject->pair.cell;
    if (own.kind == SEARCH_PROFILE && !analysis_outcome(subject.analysis, cell)->trained &&
        !fail_input(error, "%s has no profile that optmatrix trained",
                    analysis_cell_id(subject.analysis, cell)))
        return EXIT_BAD_INPUT;
    const int number = run_search(&own, &subject, operands[1], error);
    if (number == NO_INDEX)
        return EXIT_CANNOT_GO_ON;
    print_answer(subject.analysis, number);
    g_autoptr(GPtrArray) analyses = analyses_new(store_results(subject.store));
    return conduct_write_reports(operands[1], analyses, error) ? EXIT_DONE : EXIT_CANNOT_GO_ON;
}
