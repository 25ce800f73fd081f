#include "cli/commands.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/pages/pages.h"
#include "runners/builds/family.h"
#include "runners/builds/toolchain.h"

enum { KEPT_GIGABYTES = 10 };

typedef struct {
    const char *budget, *disk;
    char **candidates;
    RepositorySpec repo;

    SearchKind kind;
    double budget_seconds;
    char **compilers;
    Repository *repository;
} Bisection;

DEFINE_CLEAR(Bisection, bisection_clear, (repository, repository_free), compilers)

// Compilers run in the workload's folder, which need not be this one.
static gboolean read_compilers(Bisection *bisection, char **typed, GError **error)
{
    g_auto(GStrv) all = g_new0(char *, 1);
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
        words_append(&all, command);
    }
    bisection->compilers = g_steal_pointer(&all);
    return g_strv_length(bisection->compilers) > 1 ||
           fail_input(
               error,
               "give two or more compilers after --, oldest first, or a repository with --repo");
}

static void read_repository(Bisection *bisection)
{
    RepositorySpec *repo = &bisection->repo;
    bisection->kind = SEARCH_COMMITS;
    if (!repo->path || !repo->good || !repo->bad || !repo->build != !repo->compiler)
        options_refuse("a repository takes all of --repo, --good and --bad, and either "
                       "both of --build and --compiler or, for GCC and LLVM, neither");
    char *end = "";
    repo->most_bytes =
        1e9 * (bisection->disk ? g_ascii_strtod(bisection->disk, &end) : KEPT_GIGABYTES);
    if (!(repo->most_bytes > 0) || *end)
        options_refuse("--disk must be a positive number of gigabytes");
}

static gboolean open_repository(Bisection *bisection, const Analysis *analysis, const char *folder,
                                GError **error)
{
    const Recipe *recipe = &analysis->workload->cells[analysis->subject->pair.cell].recipe;
    if (!recipe->compiler || !analysis->workload->definition.name)
        return fail_input(error, "the programs were built elsewhere");
    bisection->repository =
        repository_open(&bisection->repo, recipe, &analysis->workload->definition, folder, error);
    return bisection->repository != NULL;
}

static gboolean read_request(Bisection *bisection, char **operands, GError **error)
{
    g_auto(GStrv) kinds = NULL;
    for (const SearchKindRow *row = search_kinds; row < search_kinds + SEARCH_KIND_COUNT; row++)
        words_add(&kinds, row->aim ? row->name : NULL, NULL);
    g_autofree char *advice = word_suggest(operands[0], WORDS(kinds));
    if (!g_strv_contains(WORDS(kinds), operands[0]))
        return fail_input(error, "unknown kind '%s'; %s", operands[0], advice);
    while (strcmp(search_kinds[bisection->kind].name, operands[0]) != 0)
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
    const RepositorySpec *repo = &bisection->repo;
    const gboolean names_repository =
        repo->path || repo->good || repo->bad || repo->build || repo->compiler || bisection->disk;
    if (bisection->kind != SEARCH_COMPILERS)
        return (!*list && !names_repository) ||
               fail_input(error, "only 'bisect versions' takes compilers or a repository");
    if (names_repository && *list)
        return fail_input(error, "give a list of compilers or a repository, not both");
    if (names_repository)
        read_repository(bisection);
    return names_repository || read_compilers(bisection, list, error);
}

static void print_answer(const Analysis *analysis, const SearchRecord *search)
{
    g_autoptr(Document) document = document_new();
    const Page page = {document, analysis, 2, TRUE};
    const Comparison *subject = analysis->subject;
    document_say(document, "In the stored run, %s is %s%s against %s.",
                 say_cell(&page, subject->pair.cell), say_ratio(document, subject->judgement.ratio),
                 say_metric(&page), say_cell(&page, subject->pair.base));
    if (search_kind(search)->finds == FINDS_EVIDENCE)
        why_add(&page, subject);
    else
        search_add(&page, search);
    if (search->state == SEARCH_UNFINISHED)
        document_paragraph(document, "Its steps are kept: repeat the command to go on.");
    terminal_print_document(document);
}

// A cure or a pass puts the cause to the test too. Returns the first search's record, or NULL.
static const SearchRecord *search_and_test(Subject *subject, SearchRequest request, GError **error)
{
    const SearchRecord *search = subject_search(subject, &request, error);
    if (!search || !search_has_answer(search) ||
        (request.kind != SEARCH_CURE && request.kind != SEARCH_PASS))
        return search;
    const int number = search->number;
    request = (SearchRequest){.kind = SEARCH_CAUSE, .budget_seconds = request.budget_seconds};
    return subject_search(subject, &request, error)
               ? &g_array_index(subject->analysis->workload->searches, SearchRecord, number)
               : NULL;
}

static char *describe_kinds(void)
{
    GString *text = g_string_new("KIND is:\n");
    for (const SearchKindRow *row = search_kinds; row < search_kinds + SEARCH_KIND_COUNT; row++)
        if (row->aim)
            g_string_append_printf(text, "  %-9s %s\n", row->name, row->aim);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

ExitCode command_bisect(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    g_auto(Bisection) own = {0};
    const Option entries[] = {
        {"budget", "SECONDS", "Stop after this long; the same command goes on",
         .text = &own.budget},
        {"candidate", "FLAGS", "cure: try this too; may be repeated", .list = &own.candidates},
        {"repo", "DIR", "versions: a compiler's git repository", .text = &own.repo.path},
        {"good", "COMMIT", "A commit without the regression", .text = &own.repo.good},
        {"bad", "COMMIT", "A later one with it", .text = &own.repo.bad},
        {"build", "COMMAND", "Builds a checkout that is neither GCC nor LLVM",
         .text = &own.repo.build},
        {"compiler", "PATH", "What that makes, within the checkout", .text = &own.repo.compiler},
        {"disk", "GB", "Keep at most this much of built compilers (10)", .text = &own.disk},
        {0},
    };
    g_autofree char *kinds = describe_kinds();
    const Usage usage = {entries, "a kind and a results folder", .least = 2, .most = G_MAXUINT,
                         .note = kinds};
    char **operands = subject_parse(&subject, &usage, arguments);
    subject.folder = operands[1];
    if (!read_request(&own, operands, error) || !subject_load(&subject, STORE_WRITE, error) ||
        !subject_pick(&subject, error) ||
        (own.repo.path && !open_repository(&own, subject.analysis, subject.folder, error)))
        return EXIT_ERROR;
    const guint cell = subject.analysis->subject->pair.cell;
    if (own.kind == SEARCH_PROFILE &&
        (!analysis_outcome(subject.analysis, cell)->trained ||
         subject.analysis->workload->cells[cell].recipe.pgo == PGO_CS) &&
        !fail_input(error, "%s has no profile that optmatrix trained by plain PGO",
                    analysis_cell_id(subject.analysis, cell)))
        return EXIT_ERROR;
    if (!subject_check(&subject, own.kind, error) || !subject_check_cpu(&subject, error))
        return EXIT_ERROR;
    const SearchRequest request = {.kind = own.kind,
                                   .budget_seconds = own.budget_seconds,
                                   .candidates = WORDS(own.candidates),
                                   .compilers = WORDS(own.compilers),
                                   .repository = own.repository};
    const SearchRecord *search = search_and_test(&subject, request, error);
    if (search)
        print_answer(subject.analysis, search);
    // Even without an answer, since a cell may have failed meanwhile.
    const gboolean is_written = subject_write_reports(&subject, search ? error : NULL);
    return is_written && search ? EXIT_DONE : EXIT_ERROR;
}
