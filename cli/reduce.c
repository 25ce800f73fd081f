#include "cli/reduce.h"

#include "cli/bug.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/searching.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/search/found.h"
#include "reports/pages/answer.h"
#include "reports/pages/reduction.h"
#include "runners/process/interrupt.h"
#include "runners/reduce/reducers.h"

#include <math.h>

// What a time limit keeps back for writing the result.
static const double reserved_share = 0.1, most_reserved_seconds = 2;

static const SearchRecord *find_search(const Subject *subject)
{
    return searches_reduction(subject->analysis->workload, &subject->analysis->subject->pair);
}

gboolean reduce_subject(Subject *subject, const char *folder, double seconds, GError **error)
{
    const SearchRecord *earlier = find_search(subject);
    g_autoptr(GError) problem = NULL;
    if (!earlier || earlier->state != SEARCH_FOUND) {
        const double left = interrupt_seconds_left();
        const gint64 began_us = g_get_monotonic_time();
        interrupt_after(fmin(seconds, left));
        searching_run(&(SearchRequest){.kind = SEARCH_REDUCE}, subject, folder, &problem);
        interrupt_after(left - (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC);
        subject_pick(subject, NULL); // the same subject, with what was found
    }
    if (!problem || g_error_matches(problem, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME))
        return bug_write_reduction(subject->analysis, folder, error);
    bug_write_reduction(subject->analysis, folder, NULL);
    g_propagate_error(error, g_steal_pointer(&problem));
    return FALSE;
}

static ExitCode reduce(Subject *subject, const char *folder, GError **error)
{
    if (subject->analysis->subject->judgement.verdict != VERDICT_SLOWER) {
        g_autoptr(Document) document = answer_for_no_loss(subject->analysis);
        terminal_print_document(document);
        return EXIT_DONE;
    }
    const double left = interrupt_seconds_left();
    const gboolean ok = reduce_subject(
        subject, folder, left - fmin(reserved_share * left, most_reserved_seconds), error);
    if (!outputs_write_reports(folder, store_results(subject->store), ok ? error : NULL) || !ok)
        return EXIT_CANNOT_GO_ON;
    g_autofree char *resume = subject_command(subject, "reduce", folder);
    g_autoptr(Document) document = reduction_answer(subject->analysis, folder, resume);
    terminal_print_document(document);
    // Such a search has a detail only when its reducer is missing or broken.
    const SearchRecord *search = find_search(subject);
    return search && search->state == SEARCH_UNFINISHED && search->detail ? EXIT_CANNOT_GO_ON
                                                                          : EXIT_DONE;
}

ExitCode command_reduce(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    g_autofree char *time_limit = NULL;
    g_autofree char *judged_case = NULL;
    const GOptionEntry entries[] = {
        {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &time_limit,
         "Write the smallest case by then; the same command goes on", "SECONDS"},
        {JUDGE_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &judged_case, NULL, NULL},
        {0},
    };
    const Usage usage = {
        "DIR",
        "Turns the worst stored regression into a short file that compiles alone, with C-Vise\n"
        "or llvm-reduce. It keeps the hot instructions of both sides, and times nothing.\n"
        "It writes the file and a README into the bug's folder; DIR/reduced leads there.",
        "Examples:\n"
        "  optmatrix reduce optmatrix-out/gcc-11-12\n"
        "  optmatrix reduce optmatrix-out/gcc-11-12 --time-limit 60\n",
        entries, NULL};
    g_auto(GStrv) operands = subject_parse(&subject, &usage, arguments, error);
    if (!operands || !options_start_time_limit(time_limit, error) ||
        (g_strv_length(operands) != 1 &&
         !fail_input(error, "give one results folder; see 'optmatrix reduce --help'")))
        return EXIT_BAD_INPUT;
    if (judged_case)
        return test_case_judge(judged_case, operands[0], error) ? EXIT_DONE : EXIT_REGRESSION;
    return subject_open(&subject, operands[0], STORE_WRITE, error) &&
                   subject_check_revisions(&subject, FALSE, error) &&
                   subject_check_same_env(&subject, error)
               ? reduce(&subject, operands[0], error)
               : EXIT_BAD_INPUT;
}
