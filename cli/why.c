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

// What a time limit keeps back for each of the last three stages: the test of the cause, the
// reduction and the writing of the bug.
static const double reserved_share = 0.15, most_reserved_seconds = 30;
// The reduction gets this share of the time that the searches took, and no less than this.
static const double reducing_share = 0.25, least_reducing_seconds = 8;

typedef struct {
    Subject *subject;
    Regression regression;
    double reserve;   // in seconds, for one stage
    GArray *left_out; // SearchKind: those for which time ran out
} Why;

// Whether a search of this kind need not be made again. One that noise may have spoilt must.
static gboolean is_settled(const Analysis *analysis, SearchKind kind)
{
    const SearchRecord *search = searches_find(analysis->workload, &analysis->subject->pair, kind);
    return search && search->state != SEARCH_UNFINISHED && search->state != SEARCH_NOT_REPRODUCED &&
           search->state != SEARCH_DID_NOT_HOLD;
}

// Each search may change the diagnosis, and so what is worth searching for.
static const char *find_objection(Why *why, SearchKind kind)
{
    const Analysis *analysis = why->subject->analysis;
    why->regression.diagnosis = analysis_diagnosis(analysis, analysis->subject);
    return is_settled(analysis, kind) ? "it has been made"
                                      : regression_objection(&why->regression, kind);
}

static void tell_time_ahead(Why *why)
{
    const Analysis *analysis = why->subject->analysis;
    const double round_seconds = analysis_run_seconds(analysis, analysis->subject->pair.base) +
                                 analysis_run_seconds(analysis, analysis->subject->pair.cell);
    double seconds = 0;
    for (SearchKind kind = 0; kind < SEARCH_KIND_COUNT; kind++)
        if (!find_objection(why, kind))
            seconds += regression_search_seconds(&why->regression, kind, fmax(round_seconds, 0));
    g_autoptr(Document) document = document_new();
    if (seconds > 0)
        progress_note(
            terminal_progress(),
            "the searches should take about %s on an idle machine, and longer if no known "
            "flag is a cure",
            say_seconds(document, seconds));
}

// FALSE when there is no sense in going on.
static gboolean work_through(Why *why, GError **error)
{
    SearchRequest request = {.compilers = WORDS(why->regression.compilers), .is_brief = TRUE};
    for (; request.kind < SEARCH_REDUCE; request.kind++) {
        const char *objection = find_objection(why, request.kind);
        if (objection) {
            g_debug("no %s search: %s", search_kind_names[request.kind], objection);
            continue;
        }
        terminal_begin_stage(g_strconcat("searching for ", search_kinds[request.kind].aim, NULL));
        const double kept = why->reserve * (request.kind < SEARCH_CAUSE ? 2 : 1);
        const gboolean has_time = interrupt_seconds_left() > kept;
        interrupt_after(interrupt_seconds_left() - kept);
        const SearchRecord *ended = has_time ? subject_search(why->subject, &request, error) : NULL;
        interrupt_after(interrupt_seconds_left() + kept);
        if (!has_time || g_error_matches(*error, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME)) {
            g_clear_error(error);
            g_array_append_val(why->left_out, request.kind);
        } else if (!ended || ended->state == SEARCH_NOT_REPRODUCED) {
            return FALSE;
        } else if (ended->loss.low > 1) {
            request.loss = ended->loss;
        }
    }
    return TRUE;
}

// The answer is in the reports before this starts. Only `reduce` goes on with an unfinished one.
static void reduce_briefly(Subject *subject, gint64 began_us, GError **error)
{
    const double spent = (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC;
    if (searches_reduction(subject->analysis->workload, &subject->analysis->subject->pair) ||
        interrupt_seconds_left() <= 0 || !subject_write_reports(subject, error))
        return;
    terminal_begin_stage(g_strdup("the answer is in the reports; last, a short test case"));
    bug_reduce(subject, fmax(reducing_share * spent, least_reducing_seconds), error);
}

static void make_searches(Why *why, GError **error)
{
    const gint64 began_us = g_get_monotonic_time();
    const Analysis *analysis = why->subject->analysis;
    g_autoptr(Rebuild) rebuild =
        rebuild_pair(analysis->results, analysis->index, analysis->subject->pair,
                     why->subject->folder, terminal_progress(), error);
    if (!rebuild)
        return;
    Build *const *builds = plan_builds(rebuild->plan, 0);
    why->regression = (Regression){.base = builds[SIDE_BASE], .cell = builds[SIDE_CELL]};
    regression_find_compilers(&why->regression);
    tell_time_ahead(why);
    if (work_through(why, error) && !find_objection(why, SEARCH_REDUCE))
        reduce_briefly(why->subject, began_us, error);
    g_strfreev(why->regression.compilers);
}

static gboolean explain_loss(Subject *subject, GError **error)
{
    interrupt_catch_signals();
    const double reserve = fmin(reserved_share * interrupt_seconds_left(), most_reserved_seconds);
    g_autoptr(GArray) left_out = g_array_new(FALSE, FALSE, sizeof(SearchKind));
    g_autoptr(GError) problem = NULL;
    interrupt_after(interrupt_seconds_left() - reserve);
    make_searches(&(Why){subject, .reserve = reserve, .left_out = left_out}, &problem);
    interrupt_after(interrupt_seconds_left() + reserve);

    const gboolean out_of_time = g_error_matches(problem, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME),
                   impossible = g_error_matches(problem, OPTMATRIX_ERROR, ERROR_INPUT);
    if (problem && !out_of_time && !impossible) {
        subject_write_reports(subject, NULL);
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    g_autofree char *resume = out_of_time || left_out->len ? subject_command(subject, "why") : NULL;
    g_autofree char *reduce = subject_command(subject, "reduce");
    g_autoptr(Document) document =
        answer_document(subject->analysis,
                        &(AnswerNotes){.no_search = problem && impossible ? problem->message : NULL,
                                       .resume = resume,
                                       .folder = subject->folder,
                                       .reduce = reduce,
                                       .left_out = left_out});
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
