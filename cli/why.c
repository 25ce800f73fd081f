// `why`: which losses it is about, and the bugs and the answer that it ends with.
#include "cli/bug.h"
#include "cli/commands.h"
#include "cli/losses.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/words.h"
#include "reports/analysis/subject.h"
#include "reports/bug/index.h"
#include "reports/pages/answer.h"
#include "reports/pages/pages.h"
#include "runners/campaign/side_race.h"
#include "runners/machine/host.h"
#include "runners/process/interrupt.h"
#include "runners/slurm/client.h"

#include <math.h>
#include <stdio.h>

#define SMALL_LOSS 1.05

static void why_clear(Why *why)
{
    g_clear_pointer(&why->losses, g_array_unref);
    subject_clear(&why->subject);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Why, why_clear)

// The first of the bug's losses that was asked about becomes the subject. NULL if there is none.
static LossWork *turn_to_bug(Why *why, const Bug *bug)
{
    array_for_each (const Loss, loss, bug->losses) {
        LossWork *work = losses_find(why, loss);
        if (work && losses_turn_to(why, work))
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
        if (!advice && interrupt_seconds_left() <= 0 && (best || bug->entries->len))
            continue;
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
    gboolean is_late = why->is_cut || interrupt_seconds_left() <= 0;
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

// A cell or a task that has failed fails the command, once the other losses have their bugs.
static gboolean check_no_failure(const Why *why, GError **error)
{
    array_for_each (const LossWork, work, why->losses)
        if (has_error(work->problem, ERROR_CELL_FAILED) || has_error(work->problem, ERROR_SYSTEM))
            return fail_as(error, (ErrorKind)work->problem->code, "%s", work->problem->message);
    return TRUE;
}

static gboolean explain_losses(Why *why, GError **error)
{
    const Subject *subject = &why->subject;
    const gboolean searched =
        losses_search(why, error) && (why->is_for_all || check_no_failure(why, error));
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

static gboolean race(const Subject *subject, const Recommendation *own, const GArray *proposals,
                     GError **error)
{
    if (interrupt_seconds_left() <= 0)
        return fail_as(error, ERROR_OUT_OF_TIME, "the time limit ran out");
    terminal_begin_stage(g_strdup("racing the cure as one more cell"));
    g_autoptr(Experiment) experiment = side_race_of_cures(own, proposals, error);
    g_autofree char *folder = g_build_filename(subject->folder, STORE_TRIED_FOLDER, NULL);
    g_autoptr(Store) store =
        experiment ? side_race_run(experiment, subject->folder, folder, terminal_progress(), error)
                   : NULL;
    return store != NULL;
}

// The last step: each cure that could be recommended is raced as one more cell. A race that cannot
// be had is no error.
static gboolean try_cures(const Subject *subject, GError **error)
{
    const Results *results = store_results(subject->store);
    g_autoptr(Recommendation) own = recommendation_new(results, NULL);
    g_autoptr(GArray) proposals = tried_proposals(own);
    g_autofree char *cpu = host_cpu_name("/");
    const WorkloadResults *first = results->workloads->pdata[0];
    if (proposals->len == 0 || first->record.node || g_strcmp0(cpu, results->run.cpu) != 0)
        return TRUE;
    g_autoptr(GError) problem = NULL;
    race(subject, own, proposals, &problem);
    if (has_error(problem, ERROR_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    store_load_tried(subject->store);
    g_autoptr(Tried) tried = problem ? NULL : tried_new(own);
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    g_autoptr(Document) document = document_new();
    if (tried)
        recommendation_add(&(Page){document, analyses->pdata[0], 0, TRUE}, own);
    else if (has_error(problem, ERROR_OUT_OF_TIME))
        document_say(document, "The time limit ran out before the cure had been raced as one more "
                               "cell. Repeat the command to go on.");
    else
        document_say(document, "The cure could not be raced as one more cell: %s.",
                     problem ? problem->message
                             : "the run's own cells no longer build or work as they did");
    if (!outputs_write_reports(subject->folder, analyses, error))
        return FALSE;
    (void)putchar('\n');
    terminal_print_document(document);
    return TRUE;
}

SORT_KEY(largest_first, LossWork, item->ratio, FALLING)

static void add_loss(Why *why, const Analysis *analysis, const Comparison *loss)
{
    const LossWork work = {analysis->index, loss->pair, .ratio = loss->judgement.low,
                           .is_small = loss->judgement.ratio < SMALL_LOSS};
    if (loss->judgement.verdict == VERDICT_SLOWER && loss->layout.state != LAYOUT_EXPLAINS)
        g_array_append_val(why->losses, work);
}

// Lists the losses to explain, and leaves in `analyses` those of the workload that was named.
static gboolean choose_losses(Why *why, GPtrArray *analyses, GError **error)
{
    Subject *subject = &why->subject;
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

static gboolean why_open(Why *why, GError **error)
{
    why->losses = g_array_new(FALSE, FALSE, sizeof(LossWork));
    g_array_set_clear_func(why->losses, (GDestroyNotify)loss_work_clear);
    return subject_load(&why->subject, STORE_WRITE, error);
}

// On a Slurm node: one loss, in a copy of the results. The exit code is 1 if time ran out.
static ExitCode explain_task(const char *results_folder, const char *task_key, GError **error)
{
    SlurmLoss loss = {0};
    double seconds = 0;
    g_autofree char *folder = slurm_read_search_task(task_key, results_folder, &loss, &seconds);
    g_auto(Why) why = {.subject.folder = folder};
    if (!folder)
        options_refuse("there is no task '%s'", task_key);
    interrupt_limit_time(fmax(seconds, 0));
    if (!why_open(&why, error))
        return EXIT_ERROR;
    g_array_append_vals(why.losses, &(LossWork){loss.workload, .pair = loss.pair}, 1);
    LossWork *work = &g_array_index(why.losses, LossWork, 0);
    if (!losses_turn_to(&why, work))
        options_refuse("one of the two cells has failed");
    if (subject_check_cpu(&why.subject, error) && explain_losses(&why, error) &&
        has_error(work->problem, ERROR_INPUT))
        g_propagate_error(error, g_steal_pointer(&work->problem));
    // Its results are not whole, as those of a run with a failed cell are.
    if (has_error(*error, ERROR_CELL_FAILED))
        (*error)->code = ERROR_SYSTEM;
    return work->problem || work->left_out ? EXIT_REGRESSION : EXIT_DONE;
}

static gboolean explain(Why *why, gboolean after_summary, GError **error)
{
    const Subject *subject = &why->subject;
    if (!why_open(why, error))
        return FALSE;
    g_autoptr(GPtrArray) analyses = analyses_new(store_results(subject->store));
    if (!choose_losses(why, analyses, error))
        return FALSE;
    // A hunt asks for bugs, not for a build to ship; and the host that submits to Slurm is no place
    // to measure.
    if (why->losses->len)
        return explain_losses(why, error) &&
               (why->is_for_all || why->slurm.sbatch_options || try_cures(subject, error));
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
    const char *time_limit = NULL, *slurm = NULL, *task_key = NULL;
    const Option entries[] = {
        {"all", NULL, "Every regression, with one bug for each cause", .flag = &why.is_for_all},
        {"time-limit", "SECONDS", "Report by then; the same command goes on", .text = &time_limit},
        {"slurm", "OPTIONS", "A Slurm job for each regression; OPTIONS, if any, go to sbatch",
         .text = &slurm, .is_optional = TRUE},
        {"slurm-task", NULL, NULL, .text = &task_key},
        {0},
    };
    const Usage usage = {entries, "one results folder", .least = 1, .most = 1};
    why.subject.folder = *subject_parse(&why.subject, &usage, arguments);
    if (why.is_for_all && why.subject.base)
        options_refuse("give --all or --pair, not both");
    if (task_key)
        return explain_task(why.subject.folder, task_key, error);
    options_start_time_limit(time_limit);
    g_auto(GStrv) sbatch_options = slurm ? slurm_read_options(slurm, error) : NULL;
    why.slurm =
        (SlurmRun){.sbatch_options = WORDS(sbatch_options), .arguments = WORDS(arguments + 1)};
    return !*error && explain(&why, FALSE, error) ? EXIT_DONE : EXIT_ERROR;
}
