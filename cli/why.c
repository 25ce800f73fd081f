// `why` makes the searches that can tell something about a list of losses, reduces one case for
// each bug, and writes the bugs. Without --all, the list has one loss.
#include "cli/bug.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/search/found.h"
#include "matrix/sort.h"
#include "matrix/words.h"
#include "reports/analysis/subject.h"
#include "reports/bug/index.h"
#include "reports/pages/answer.h"
#include "runners/campaign/rebuild.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <stdio.h>

// What a time limit keeps back for each of the last three stages: the tests of the causes, the
// reductions and the writing of the bugs. The seconds are for one loss.
static const double reserved_share = 0.15, most_reserved_seconds = 30;
// The reductions get this share of the time that the searches took, and each no less than this.
static const double reducing_share = 0.25, least_reducing_seconds = 8;
// While other losses wait, a search is put off once it has taken this many times as long as
// expected. The factor applies again for each time that its loss was put off.
enum { PATIENCE = 3, MOST_DELAYS = 3 };

// The work on one loss.
typedef struct {
    guint workload;
    Pair pair;
    double ratio;
    Rebuild *rebuild; // NULL unless it is searched here
    Regression regression;
    Interval seen;           // the loss, as a search has just shown it; all 0 until then
    SearchKind next;         // SEARCH_REDUCE once no search is left to try
    guint delays;            // how often it was put off
    guint left_out;          // a bit for each SearchKind for which time ran out
    gboolean has_new_builds; // of a cure or a pass, which can test the cause
    GError *problem;         // why its searches cannot go on
} LossWork;

typedef struct {
    Subject subject; // about the loss whose turn it is
    gboolean is_for_all;
    GArray *losses;   // the largest loss first
    double reserve;   // in seconds, for one stage
    SearchKind stage; // the last that the user was told of
    gboolean is_cut;  // time ran out before a case or a bug
} Why;

static void loss_work_clear(gpointer data)
{
    LossWork *work = data;
    g_clear_pointer(&work->rebuild, rebuild_free);
    g_strfreev(work->regression.compilers);
    g_clear_error(&work->problem);
}

static void why_clear(Why *why)
{
    g_clear_pointer(&why->losses, g_array_unref);
    subject_clear(&why->subject);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Why, why_clear)

static gboolean has_error(const GError *error, ErrorKind kind)
{
    return g_error_matches(error, OPTMATRIX_ERROR, (int)kind);
}

// Ends the work on a loss if the error is that loss's alone. FALSE for any other error.
static gboolean absorb_error(LossWork *work, GError **error)
{
    if (has_error(*error, ERROR_INPUT) || has_error(*error, ERROR_CELL_FAILED) ||
        has_error(*error, ERROR_OUT_OF_TIME)) {
        g_clear_error(&work->problem);
        work->problem = g_steal_pointer(error);
        work->next = SEARCH_REDUCE;
    }
    return !*error;
}

// Makes it the subject, with all that has been found so far. FALSE if one of its cells has failed.
static gboolean turn_to(Why *why, LossWork *work)
{
    const Analysis *analysis = why->subject.analysis;
    const gboolean is_subject = analysis && analysis->index == work->workload &&
                                analysis->subject->pair.base == work->pair.base &&
                                analysis->subject->pair.cell == work->pair.cell;
    if (!is_subject && !subject_take(&why->subject, work->workload, work->pair))
        return FALSE;
    analysis = why->subject.analysis;
    work->regression.diagnosis = analysis_diagnosis(analysis, analysis->subject);
    return TRUE;
}

// Why that search is not worth making, or NULL. One that noise may have spoilt is made again, and
// only `reduce` goes on with a case.
static const char *find_objection(Why *why, LossWork *work, SearchKind kind)
{
    if (!work->rebuild || work->problem || !turn_to(why, work))
        return "the loss cannot be searched";
    const WorkloadResults *workload = why->subject.analysis->workload;
    const SearchRecord *search = searches_find(workload, &work->pair, kind);
    const gboolean has_more_to_test = kind == SEARCH_CAUSE && work->has_new_builds;
    if (search && !has_more_to_test &&
        (workload_results_reduction(workload, search->number) ||
         (search->state != SEARCH_UNFINISHED && search->state != SEARCH_NOT_REPRODUCED &&
          search->state != SEARCH_DID_NOT_HOLD)))
        return "it has been made";
    return regression_objection(&work->regression, kind);
}

// For the subject.
static double expect_seconds(const Why *why, const LossWork *work, SearchKind kind)
{
    const Analysis *analysis = why->subject.analysis;
    const double round_seconds = analysis_run_seconds(analysis, work->pair.base) +
                                 analysis_run_seconds(analysis, work->pair.cell);
    return regression_search_seconds(&work->regression, kind, fmax(round_seconds, 0));
}

// Has the two builds of each loss again, and says how long their searches may take.
static gboolean prepare_losses(Why *why, GError **error)
{
    const Subject *subject = &why->subject;
    double seconds = 0;
    array_for_each (LossWork, work, why->losses) {
        if (turn_to(why, work) && subject_check_cpu(subject, error))
            work->rebuild = rebuild_pair(subject->analysis->results, work->workload, work->pair,
                                         subject->folder, terminal_progress(), error);
        if (!absorb_error(work, error))
            return FALSE;
        if (!work->rebuild)
            continue;
        Build *const *builds = plan_builds(work->rebuild->plan, 0);
        work->regression = (Regression){.base = builds[SIDE_BASE], .cell = builds[SIDE_CELL]};
        regression_find_compilers(&work->regression);
        for (SearchKind kind = 0; kind < SEARCH_KIND_COUNT; kind++)
            seconds += find_objection(why, work, kind) ? 0 : expect_seconds(why, work, kind);
    }
    g_autoptr(Document) document = document_new();
    if (seconds > 0)
        progress_note(terminal_progress(),
                      "the searches should take about %s on an idle machine, and longer if no "
                      "known flag is a cure",
                      say_seconds(document, seconds));
    return TRUE;
}

// Makes the loss's next search, or as much of it as is fair to the others.
static gboolean take_turn(Why *why, LossWork *work, gboolean others_wait, GError **error)
{
    SearchRequest request = {.kind = work->next++,
                             .compilers = WORDS(work->regression.compilers),
                             .is_brief = TRUE,
                             .loss = work->seen};
    const char *objection = find_objection(why, work, request.kind);
    if (objection) {
        g_debug("no %s search: %s", search_kind_names[request.kind], objection);
        return TRUE;
    }
    const double kept = why->reserve * (request.kind < SEARCH_CAUSE ? 2 : 1),
                 left = interrupt_seconds_left() - kept;
    if (others_wait && work->delays < MOST_DELAYS)
        request.budget_seconds =
            expect_seconds(why, work, request.kind) * pow(PATIENCE, work->delays + 1);
    if (left > 0 && request.kind != why->stage)
        terminal_begin_stage(g_strconcat("searching for ", search_kinds[request.kind].aim, NULL));
    why->stage = request.kind;
    interrupt_after(left);
    const SearchRecord *ended = left > 0 ? subject_search(&why->subject, &request, error) : NULL;
    interrupt_after(interrupt_seconds_left() + kept);
    if (left <= 0 || has_error(*error, ERROR_OUT_OF_TIME)) {
        g_clear_error(error);
        work->left_out |= 1U << request.kind;
    } else if (!ended) {
        return absorb_error(work, error);
    } else if (ended->state == SEARCH_NOT_REPRODUCED) {
        g_clear_pointer(&work->rebuild, rebuild_free);
    } else if (ended->state == SEARCH_UNFINISHED && request.budget_seconds > 0) {
        work->next = request.kind;
        work->delays++;
    } else {
        work->seen = ended->loss.low > 1 ? ended->loss : work->seen;
        work->has_new_builds |=
            search_has_answer(ended) && (ended->kind == SEARCH_CURE || ended->kind == SEARCH_PASS);
    }
    return TRUE;
}

// Breadth first: the turn goes to the loss that was put off least, and then to the earliest kind.
static gboolean make_searches(Why *why, GError **error)
{
    for (;;) {
        LossWork *first = NULL;
        guint open = 0;
        array_for_each (LossWork, work, why->losses) {
            if (work->next == SEARCH_REDUCE)
                continue;
            if (!open++ || work->delays < first->delays ||
                (work->delays == first->delays && work->next < first->next))
                first = work;
        }
        if (!first || !take_turn(why, first, open > 1, error))
            return !first;
    }
}

// NULL for a loss that was not asked about.
static LossWork *find_work(const Why *why, const Loss *loss)
{
    array_for_each (LossWork, work, why->losses)
        if (work->workload == loss->analysis->index &&
            work->pair.base == loss->comparison.pair.base &&
            work->pair.cell == loss->comparison.pair.cell)
            return work;
    return NULL;
}

static gboolean has_case(const Analysis *analysis, const Pair *pair)
{
    const SearchRecord *search = searches_reduction(analysis->workload, pair);
    return search && workload_results_reduction(analysis->workload, search->number);
}

// A bug needs one case, so its losses are tried in their order until one has it.
static gboolean reduce_bugs(Why *why, double spent_seconds, GError **error)
{
    g_autoptr(GPtrArray) analyses = NULL, bugs = subject_find_bugs(&why->subject, &analyses);
    const double seconds =
        fmax(reducing_share * spent_seconds / why->losses->len, least_reducing_seconds);
    if (!outputs_write_reports(why->subject.folder, analyses, error))
        return FALSE;
    pointers_for_each (const Bug, bug, bugs)
        array_for_each (const Loss, loss, bug->losses) {
            LossWork *work = find_work(why, loss);
            const gboolean is_due = work && !find_objection(why, work, SEARCH_REDUCE);
            why->is_cut |= is_due && why->is_for_all && interrupt_seconds_left() <= 0;
            if (is_due && interrupt_seconds_left() > 0) {
                if (why->stage != SEARCH_REDUCE)
                    terminal_begin_stage(
                        g_strdup("the answer is in the reports; last, a short test case"));
                why->stage = SEARCH_REDUCE;
                if (!bug_reduce(&why->subject, seconds, error) && !absorb_error(work, error))
                    return FALSE;
            }
            if (work && has_case(loss->analysis, &work->pair))
                break;
        }
    return TRUE;
}

// The first of the bug's losses that was asked about becomes the subject. NULL if there is none.
static LossWork *turn_to_bug(Why *why, const Bug *bug)
{
    array_for_each (const Loss, loss, bug->losses) {
        LossWork *work = find_work(why, loss);
        if (work && turn_to(why, work))
            return work;
    }
    return NULL;
}

// `advice` is for a single bug, and else NULL. DIR/bug is left leading to the best.
static gboolean write_bugs(Why *why, Document *advice, GError **error)
{
    const Subject *subject = &why->subject;
    g_autoptr(GPtrArray) analyses = NULL, bugs = subject_find_bugs(subject, &analyses);
    g_autofree char *best = NULL;
    pointers_for_each (const Bug, bug, bugs) {
        const LossWork *work = turn_to_bug(why, bug);
        if (!work)
            continue;
        // Without time there would be no reproducer, so a folder that is there stays as it is.
        if (!advice && interrupt_seconds_left() <= 0 && (best || bug->entries->len)) {
            why->is_cut = TRUE;
            continue;
        }
        g_autofree char *title = bug_write(subject, bug, NULL, advice, error);
        if (!title || (why->is_for_all && !subject->workload &&
                       !bug_remove_other_folders(subject, bug, error)))
            return FALSE;
        best = best ? best : loss_folder_name(subject->analysis, work->pair);
    }
    g_autofree char *reduced = g_build_filename(best, "reduced", NULL);
    return !best || (outputs_link(subject->folder, "bug", best, error) &&
                     outputs_link(subject->folder, "reduced", reduced, error));
}

static Document *answer_for_one(Why *why)
{
    const Subject *subject = &why->subject;
    const LossWork *work = &g_array_index(why->losses, LossWork, 0);
    const gboolean is_late = has_error(work->problem, ERROR_OUT_OF_TIME);
    const AnswerNotes notes = {
        .folder = subject->folder,
        .reduce = word_intern(subject_command(subject, "reduce")),
        .no_search = work->problem && !is_late ? work->problem->message : NULL,
        .resume = is_late || work->left_out ? word_intern(subject_command(subject, "why")) : NULL,
        .left_out = work->left_out};
    return answer_document(subject->analysis, &notes);
}

static void print_table(const Why *why, const GPtrArray *analyses, const GPtrArray *bugs)
{
    g_autoptr(Document) document = document_new();
    bug_table_add(document, bugs);
    Block *problems = document_draft(document);
    gboolean is_late = why->is_cut;
    array_for_each (const LossWork, work, why->losses) {
        const gboolean was_late = has_error(work->problem, ERROR_OUT_OF_TIME);
        is_late |= was_late || work->left_out;
        pointers_for_each (const Analysis, analysis, analyses)
            if (analysis->index == work->workload && work->problem && !was_late)
                block_add(problems, say_loss_name(document, analysis, work->pair),
                          say(document, "Not searched: %s.", work->problem->message));
    }
    block_add_grouped(document_list(document), problems, 4);
    if (is_late)
        document_say(document, "%s Repeat the command to go on.",
                     STRONG("The time limit ran out."));
    g_autofree char *index = g_build_filename(why->subject.folder, "bugs", "README.md", NULL);
    document_say(document, "`Bugs: %s`", word_intern(g_utf8_make_valid(index, -1)));
    terminal_print_document(document);
}

// A cell that has failed in a search fails the command, once the other losses have their bugs.
static gboolean check_no_failure(const Why *why, GError **error)
{
    array_for_each (const LossWork, work, why->losses)
        if (has_error(work->problem, ERROR_CELL_FAILED))
            return fail_as(error, ERROR_CELL_FAILED, "%s", work->problem->message);
    return TRUE;
}

static gboolean explain_losses(Why *why, GError **error)
{
    const Subject *subject = &why->subject;
    const gint64 began_us = g_get_monotonic_time();
    interrupt_catch_signals();
    why->stage = SEARCH_KIND_COUNT;
    why->reserve =
        fmin(reserved_share * interrupt_seconds_left(), most_reserved_seconds * why->losses->len);
    interrupt_after(interrupt_seconds_left() - why->reserve);
    const gboolean searched =
        prepare_losses(why, error) && make_searches(why, error) &&
        reduce_bugs(why, (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC, error) &&
        (why->is_for_all || check_no_failure(why, error));
    interrupt_after(interrupt_seconds_left() + why->reserve);
    g_autoptr(Document) answer = searched && !why->is_for_all ? answer_for_one(why) : NULL;
    const gboolean written = searched && write_bugs(why, answer, error);
    // The answers are in the reports even if a bug cannot be written.
    g_autoptr(GPtrArray) analyses = NULL, bugs = subject_find_bugs(subject, &analyses);
    if (!outputs_write_reports(subject->folder, analyses, written ? error : NULL) || !written)
        return FALSE;
    if (answer)
        terminal_print_document(answer);
    else
        print_table(why, analyses, bugs);
    return check_no_failure(why, error);
}

SORT_KEY(largest_first, LossWork, item->ratio, FALLING)

static void add_loss(Why *why, const Analysis *analysis, const Comparison *loss)
{
    const LossWork work = {analysis->index, loss->pair, .ratio = loss->judgement.low};
    if (loss->judgement.verdict == VERDICT_SLOWER && loss->layout.state != LAYOUT_EXPLAINS)
        g_array_append_val(why->losses, work);
}

// Lists the losses to explain, and leaves in `analyses` those of the workload that was named.
static gboolean choose_losses(Why *why, GPtrArray *analyses, GError **error)
{
    Subject *subject = &why->subject;
    why->losses = g_array_new(FALSE, FALSE, sizeof(LossWork));
    g_array_set_clear_func(why->losses, loss_work_clear);
    pointers_for_each_back (const Analysis, analysis, analyses)
        if (subject->workload && !g_str_equal(analysis_name(analysis), subject->workload))
            g_ptr_array_remove_index(analyses, analysis_index);
    pointers_for_each (const Analysis, analysis, analyses)
        pointers_for_each (const Finding, finding, analysis->regressions)
            add_loss(why, analysis, finding->strongest);
    g_array_sort(why->losses, largest_first);
    if (why->is_for_all || (!subject->base && !why->losses->len))
        return subject_check_workload(store_results(subject->store), subject->workload, error);
    if (!subject_pick(subject, error))
        return FALSE;
    g_array_set_size(why->losses, 0);
    add_loss(why, subject->analysis, subject->analysis->subject);
    return TRUE;
}

static gboolean explain(Why *why, gboolean after_summary, GError **error)
{
    const Subject *subject = &why->subject;
    if (!subject_load(&why->subject, STORE_WRITE, error))
        return FALSE;
    g_autoptr(GPtrArray) analyses = analyses_new(store_results(subject->store));
    if (!choose_losses(why, analyses, error))
        return FALSE;
    if (why->losses->len)
        return explain_losses(why, error);
    if (after_summary)
        g_ptr_array_set_size(analyses, 0);
    g_autoptr(Document) document = subject->analysis ? answer_for_no_loss(subject->analysis)
                                                     : answer_for_no_regression(analyses);
    terminal_print_document(document);
    return TRUE;
}

gboolean why_follow_run(const char *folder, GError **error)
{
    g_auto(Why) why = {.subject.folder = folder};
    (void)putchar('\n');
    (void)fflush(stdout);
    return explain(&why, TRUE, error);
}

ExitCode command_why(char **arguments, GError **error)
{
    g_auto(Why) why = {0};
    const char *time_limit = NULL;
    const Option entries[] = {
        {"all", NULL, "Every regression, with one bug for each cause", .flag = &why.is_for_all},
        {"time-limit", "SECONDS", "Report by then; the same command goes on", .text = &time_limit},
        {0},
    };
    const Usage usage = {entries, "one results folder", .least = 1, .most = 1};
    why.subject.folder = *subject_parse(&why.subject, &usage, arguments);
    if (why.is_for_all && why.subject.base)
        options_refuse("give --all or --pair, not both");
    options_start_time_limit(time_limit);
    return explain(&why, FALSE, error) ? EXIT_DONE : EXIT_ERROR;
}
