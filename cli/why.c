#include "cli/bug.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "reports/pages/answer.h"
#include "runners/campaign/rebuild.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// What a time limit keeps back for writing the bug.
static const double reserved_share = 0.15, most_reserved_seconds = 30;
// The reduction gets this share of the time that the searches took, and no less than this.
static const double reducing_share = 0.25, least_reducing_seconds = 8;

// Whether a search of this kind need not be made again. One that noise may have spoilt must.
static gboolean is_settled(const Analysis *analysis, SearchKind kind)
{
    const SearchRecord *search = searches_find(analysis->workload, &analysis->subject->pair, kind);
    return search && search->state != SEARCH_UNFINISHED && search->state != SEARCH_NOT_REPRODUCED &&
           search->state != SEARCH_DID_NOT_HOLD;
}

static SearchList *list_searches(const Analysis *analysis, const char *folder, GError **error)
{
    g_autoptr(Rebuild) rebuild =
        rebuild_pair(analysis->results, analysis->index, analysis->subject->pair, folder,
                     terminal_progress(), error);
    if (!rebuild)
        return NULL;
    Build *const *builds = plan_builds(rebuild->plan, 0);
    const Diagnosis *diagnosis = analysis_diagnosis(analysis, analysis->subject);
    return search_list_new(builds[0], builds[1], diagnosis);
}

// Leaves in the list the searches that are still to do.
static void work_through(SearchList *list, Subject *subject, GError **error)
{
    SearchRequest request = {.compilers = WORDS(list->compilers), .is_brief = TRUE};
    guint done = 0;
    for (; done < list->kinds->len; done++) {
        request.kind = g_array_index(list->kinds, SearchKind, done);
        if (is_settled(subject->analysis, request.kind))
            continue;
        terminal_begin_stage(g_strdup_printf("search %u of %u: %s", done + 1, list->kinds->len,
                                             search_kinds[request.kind].aim));
        const SearchRecord *ended = subject_search(subject, &request, error);
        if (!ended)
            break;
        if (ended->state == SEARCH_NOT_REPRODUCED) {
            g_debug("no further search: the loss did not show again");
            g_array_set_size(list->kinds, done + 1);
            list->reduces = FALSE;
        }
        if (ended->loss.low > 1)
            request.loss = ended->loss;
    }
    g_array_remove_range(list->kinds, 0, done);
}

// The answer is in the reports before this starts. Only `reduce` goes on with an unfinished one.
static void reduce_briefly(Subject *subject, gint64 began_us, GError **error)
{
    const double spent = (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC;
    if (searches_reduction(subject->analysis->workload, &subject->analysis->subject->pair) ||
        !subject_write_reports(subject, error))
        return;
    terminal_begin_stage(g_strdup("the answer is in the reports; last, a short test case"));
    bug_reduce(subject, fmax(reducing_share * spent, least_reducing_seconds), error);
}

static gboolean explain_loss(Subject *subject, GError **error)
{
    interrupt_catch_signals();
    const double reserve = fmin(reserved_share * interrupt_seconds_left(), most_reserved_seconds);
    interrupt_after(interrupt_seconds_left() - reserve);
    const gint64 began_us = g_get_monotonic_time();
    g_autoptr(GError) problem = NULL;
    g_autoptr(SearchList) list = list_searches(subject->analysis, subject->folder, &problem);
    if (list)
        work_through(list, subject, &problem);
    if (list && list->reduces && !problem)
        reduce_briefly(subject, began_us, &problem);
    interrupt_after(interrupt_seconds_left() + reserve);

    const gboolean out_of_time = g_error_matches(problem, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME),
                   impossible = g_error_matches(problem, OPTMATRIX_ERROR, ERROR_INPUT);
    if (problem && !out_of_time && !impossible) {
        subject_write_reports(subject, NULL);
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    g_autofree char *resume = out_of_time ? subject_command(subject, "why") : NULL;
    g_autofree char *reduce = subject_command(subject, "reduce");
    g_autoptr(Document) document =
        answer_document(subject->analysis,
                        &(AnswerNotes){.no_search = problem && impossible ? problem->message : NULL,
                                       .resume = resume,
                                       .folder = subject->folder,
                                       .reduce = reduce,
                                       .left_out = list ? list->kinds : NULL});
    // The answer is in the reports even if the bug cannot be written.
    if (!subject_write_reports(subject, error))
        return FALSE;
    g_autofree char *title = bug_write(subject, NULL, document, error);
    if (!title)
        return FALSE;
    terminal_print_document(document);
    return TRUE;
}

// TRUE too for a workload that is not there, which choosing the subject then refuses.
static gboolean may_have_subject(const Subject *subject, GPtrArray *analyses)
{
    for (guint i = analyses->len; subject->workload && i-- > 0;)
        if (strcmp(((const Analysis *)analyses->pdata[i])->workload->record.name,
                   subject->workload) != 0)
            g_ptr_array_remove_index(analyses, i);
    gboolean any = subject->base || (subject->workload && analyses->len == 0);
    pointers_for_each (const Analysis, analysis, analyses)
        any |= analysis->regressions->len > 0;
    return any;
}

static gboolean explain(Subject *subject, gboolean after_summary, GError **error)
{
    if (!subject_load(subject, STORE_WRITE, error))
        return FALSE;
    g_autoptr(GPtrArray) analyses = analyses_new(store_results(subject->store));
    if (may_have_subject(subject, analyses) && !subject_pick(subject, error))
        return FALSE;
    const Comparison *chosen = subject->analysis ? subject->analysis->subject : NULL;
    if (chosen && chosen->judgement.verdict == VERDICT_SLOWER &&
        chosen->layout.state != LAYOUT_EXPLAINS)
        return explain_loss(subject, error);
    if (after_summary)
        g_ptr_array_set_size(analyses, 0);
    g_autoptr(Document) document =
        chosen ? answer_for_no_loss(subject->analysis) : answer_for_no_regression(analyses);
    terminal_print_document(document);
    return TRUE;
}

gboolean why_follow_run(const char *folder, GError **error)
{
    g_auto(Subject) subject = {.folder = folder};
    (void)putchar('\n');
    (void)fflush(stdout);
    return explain(&subject, TRUE, error);
}

ExitCode command_why(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    const char *time_limit = NULL;
    const Option entries[] = {
        {"time-limit", "SECONDS", "Report by then; the same command goes on", .text = &time_limit},
        {0},
    };
    const Usage usage = {entries, "one results folder", .least = 1, .most = 1};
    subject.folder = *subject_parse(&subject, &usage, arguments);
    options_start_time_limit(time_limit);
    return explain(&subject, FALSE, error) ? EXIT_DONE : EXIT_ERROR;
}
