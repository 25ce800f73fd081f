#include "cli/bug.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "matrix/search/found.h"
#include "reports/pages/answer.h"
#include "reports/pages/reduction.h"
#include "runners/process/interrupt.h"
#include "runners/reduce/reducers.h"

#include <math.h>

// What a time limit keeps back for writing the result.
static const double reserved_share = 0.1, most_reserved_seconds = 2;

static ExitCode reduce(Subject *subject, GError **error)
{
    if (subject->analysis->subject->judgement.verdict != VERDICT_SLOWER) {
        g_autoptr(Document) document = answer_for_no_loss(subject->analysis);
        terminal_print_document(document);
        return EXIT_DONE;
    }
    const double left = interrupt_seconds_left();
    const gboolean ok = bug_reduce(
        subject, left - fmin(reserved_share * left, most_reserved_seconds), FALSE, error);
    if (!subject_write_reports(subject, ok ? error : NULL) || !ok)
        return EXIT_ERROR;
    g_autofree char *resume = subject_command(subject, "reduce");
    g_autoptr(Document) document = reduction_answer(subject->analysis, subject->folder, resume);
    terminal_print_document(document);
    // Such a search has a detail only when its reducer is missing or broken.
    const SearchRecord *search =
        searches_reduction(subject->analysis->workload, &subject->analysis->subject->pair);
    return search && search->state == SEARCH_UNFINISHED && search->detail ? EXIT_CANNOT_GO_ON
                                                                          : EXIT_DONE;
}

ExitCode command_reduce(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    const char *time_limit = NULL, *judged_case = NULL;
    const Option entries[] = {
        {"time-limit", "SECONDS", "Write the smallest case by then; the same command goes on",
         .text = &time_limit},
        {JUDGE_OPTION, NULL, NULL, .text = &judged_case},
        {0},
    };
    const Usage usage = {entries, "one results folder", .least = 1, .most = 1};
    subject.folder = *subject_parse(&subject, &usage, arguments);
    options_start_time_limit(time_limit);
    // A reducer's question has a candidate's path in place of the folder.
    if (judged_case)
        return test_case_judge(judged_case, subject.folder, error) ? EXIT_DONE : EXIT_REGRESSION;
    if (!subject_load(&subject, STORE_WRITE, error) || !subject_pick(&subject, error) ||
        !subject_check(&subject, SEARCH_REDUCE, error))
        return EXIT_ERROR;
    return reduce(&subject, error);
}
