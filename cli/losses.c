#include "cli/losses.h"

#include "cli/bug.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"
#include "runners/reduce/reducers.h"

#include <math.h>

// What a time limit keeps back for each of the last three stages: the tests of the causes, the
// reductions and the writing of the bugs. The seconds are for one loss.
static const double reserved_share = 0.15, most_reserved_seconds = 30;
// The reductions get this share of the time that the searches took, and each no less than this.
static const double reducing_share = 0.25, least_reducing_seconds = 8;
// To finish a case, a hunt takes so long at most, and this share of its time while small losses
// wait.
static const double most_finishing_seconds = 180, share_before_small = 0.7;
// While other losses wait, a search is put off once it has taken this many times as long as
// expected. The factor applies again for each time that its loss was put off.
enum { PATIENCE = 3, MOST_DELAYS = 3 };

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

gboolean losses_turn_to(Why *why, LossWork *work)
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
    if (!work->rebuild || work->problem || !losses_turn_to(why, work))
        return "the loss cannot be searched";
    const WorkloadResults *workload = why->subject.analysis->workload;
    const SearchRecord *search = searches_find(workload, &work->pair, kind);
    const gboolean has_more_to_test = kind == SEARCH_CAUSE && work->has_new_evidence;
    if (search && !has_more_to_test &&
        (workload_results_reduction(workload, search->number) ||
         (search->state != SEARCH_UNFINISHED && search->state != SEARCH_NOT_REPRODUCED &&
          search->state != SEARCH_DID_NOT_HOLD)))
        return "it has been made";
    const Diagnosis *diagnosis = work->regression.diagnosis;
    if (why->is_for_all && kind == SEARCH_PROFILE && diagnosis->proven && diagnosis->found_pass)
        return "the bug has its cause and its pass";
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
        if (losses_turn_to(why, work) && subject_check_cpu(subject, error))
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
static gboolean take_turn(Why *why, LossWork *work, gboolean others_wait, double reserve,
                          GError **error)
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
    const double kept = reserve * (request.kind < SEARCH_CAUSE ? 2 : 1),
                 left = interrupt_seconds_left() - kept;
    if (others_wait && work->delays < MOST_DELAYS)
        request.budget_seconds =
            expect_seconds(why, work, request.kind) * pow(PATIENCE, work->delays + 1);
    if (left > 0)
        terminal_begin_stage(g_strconcat("searching for ", search_kinds[request.kind].aim, NULL));
    interrupt_after(left);
    const SearchRecord *ended = left > 0 ? subject_search(&why->subject, &request, error) : NULL;
    interrupt_after(interrupt_seconds_left() + kept);
    if (left <= 0 || has_error(*error, ERROR_OUT_OF_TIME)) {
        g_clear_error(error);
        work->left_out |= 1U << request.kind;
    } else if (!ended) {
        return absorb_error(work, error);
    } else if (ended->state == SEARCH_NOT_REPRODUCED && !(work->seen.low > 1)) {
        g_clear_pointer(&work->rebuild, rebuild_free);
    } else if (ended->state == SEARCH_UNFINISHED && !ended->detail && request.budget_seconds > 0) {
        work->next = request.kind;
        work->delays++;
    } else {
        work->seen = ended->loss.low > 1 ? ended->loss : work->seen;
        work->has_new_evidence &= ended->kind != SEARCH_CAUSE;
        work->has_new_evidence |=
            search_has_answer(ended) && (ended->kind == SEARCH_COUNTS ||
                                         ended->kind == SEARCH_CURE || ended->kind == SEARCH_PASS);
    }
    return TRUE;
}

// Breadth first: the turn goes to the loss that was put off least, and then to the earliest kind.
static gboolean make_searches(Why *why, double reserve, gboolean with_small, GError **error)
{
    for (;;) {
        LossWork *first = NULL;
        guint open = 0;
        array_for_each (LossWork, work, why->losses) {
            if (work->next == SEARCH_REDUCE || (work->is_small && !with_small))
                continue;
            if (!open++ || work->delays < first->delays ||
                (work->delays == first->delays && work->next < first->next))
                first = work;
        }
        if (!first || !take_turn(why, first, open > 1, reserve, error))
            return !first;
    }
}

LossWork *losses_find(const Why *why, const Loss *loss)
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
static gboolean reduce_bugs(Why *why, gint64 began_us, GError **error)
{
    const double spent_seconds = (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC;
    g_autoptr(GPtrArray) analyses = NULL, bugs = subject_find_bugs(&why->subject, &analyses);
    const double seconds =
        fmax(reducing_share * spent_seconds / why->losses->len, least_reducing_seconds);
    if (!outputs_write_reports(why->subject.folder, analyses, error))
        return FALSE;
    pointers_for_each (const Bug, bug, bugs)
        array_for_each (const Loss, loss, bug->losses) {
            LossWork *work = losses_find(why, loss);
            const gboolean is_due =
                work && work->next == SEARCH_REDUCE && !find_objection(why, work, SEARCH_REDUCE);
            why->is_cut |= is_due && why->is_for_all && interrupt_seconds_left() <= 0;
            if (is_due && interrupt_seconds_left() > 0) {
                terminal_begin_stage(
                    g_strdup("the answer is in the reports; last, a short test case"));
                if (!bug_reduce(&why->subject, seconds, TRUE, error) && !absorb_error(work, error))
                    return FALSE;
            }
            if (work && has_case(loss->analysis, &work->pair))
                break;
        }
    return TRUE;
}

// A hunt goes on with the case of each bug that has all else, as long as there is time.
static gboolean finish_cases(Why *why, double share_of_time, GError **error)
{
    g_autoptr(GPtrArray) analyses = NULL, bugs = subject_find_bugs(&why->subject, &analyses);
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    pointers_for_each (const Bug, bug, bugs) {
        const Loss *best = bug->losses->len ? &g_array_index(bug->losses, Loss, 0) : NULL;
        LossWork *work = best ? losses_find(why, best) : NULL;
        if (work && work->rebuild && !work->problem && !work->had_more_reducing &&
            bug->standing == BUG_OPEN && !(best->lacks & ~LACKS_CASE) && best->reduction &&
            best->reduction->lines > SCREEN_LINES)
            g_ptr_array_add(due, work);
    }
    pointers_for_each (LossWork, work, due) {
        const double seconds =
            fmin(most_finishing_seconds,
                 share_of_time * interrupt_seconds_left() / (due->len - work_index));
        if (seconds < least_reducing_seconds || !losses_turn_to(why, work))
            continue;
        work->had_more_reducing = TRUE;
        terminal_begin_stage(g_strdup("finishing a test case"));
        if (!bug_reduce(&why->subject, seconds, TRUE, error) && !absorb_error(work, error))
            return FALSE;
    }
    return TRUE;
}

static double reserve_seconds(const Why *why)
{
    return fmin(reserved_share * interrupt_seconds_left(),
                most_reserved_seconds * why->losses->len);
}

// Makes the searches due again that time ran out for. FALSE if there are none.
static gboolean take_up_left_out(Why *why)
{
    gboolean any = FALSE;
    array_for_each (LossWork, work, why->losses)
        if (work->left_out && !work->problem) {
            work->next = (SearchKind)g_bit_nth_lsf(work->left_out, -1);
            work->left_out = 0;
            any = TRUE;
        }
    return any;
}

static gboolean search_and_reduce(Why *why, double reserve, gboolean with_small, GError **error)
{
    const gint64 began_us = g_get_monotonic_time();
    return make_searches(why, reserve, with_small, error) && reduce_bugs(why, began_us, error) &&
           (!why->is_for_all || finish_cases(why, with_small ? 1 : share_before_small, error));
}

// It takes many rounds to time a small loss, so the large ones get their bugs first.
static gboolean search_here(Why *why, double reserve, GError **error)
{
    gboolean any_small = FALSE;
    array_for_each (const LossWork, work, why->losses)
        any_small |= work->is_small;
    if (!prepare_losses(why, error) ||
        (any_small && !search_and_reduce(why, reserve, FALSE, error)) ||
        !search_and_reduce(why, reserve, TRUE, error))
        return FALSE;
    // What the last stages have left of their reserves goes back to the searches.
    return interrupt_seconds_left() < reserve || !take_up_left_out(why) ||
           search_and_reduce(why, reserve_seconds(why), TRUE, error);
}

// The tasks end early enough to be heard of before the time is up.
static gboolean search_on_nodes(Why *why, double reserve, GError **error)
{
    g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(SlurmLoss));
    array_for_each (LossWork, work, why->losses)
        g_array_append_vals(losses, &(SlurmLoss){work->workload, work->pair, &work->problem}, 1);
    why->slurm.folder = why->subject.folder;
    why->slurm.store = why->subject.store;
    why->slurm.progress = terminal_progress();
    slurm_search(&why->slurm, losses, interrupt_seconds_left() - reserve, error);
    if (has_error(*error, ERROR_OUT_OF_TIME)) {
        g_clear_error(error);
        why->is_cut = TRUE;
    }
    const LossWork *first = &g_array_index(why->losses, LossWork, 0);
    subject_take(&why->subject, first->workload, first->pair);
    return !*error;
}

gboolean losses_search(Why *why, GError **error)
{
    const double reserve = reserve_seconds(why);
    interrupt_catch_signals();
    interrupt_after(interrupt_seconds_left() - reserve);
    const gboolean ok = why->slurm.sbatch_options ? search_on_nodes(why, reserve, error)
                                                  : search_here(why, reserve, error);
    interrupt_after(interrupt_seconds_left() + reserve);
    searches_tidy(store_results(why->subject.store), why->subject.folder);
    return ok;
}
