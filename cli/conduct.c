#include "cli/conduct.h"

#include "cli/outputs.h"
#include "cli/terminal.h"
#include "cli/why.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/pages/pages.h"
#include "runners/campaign/campaign.h"
#include "runners/process/interrupt.h"
#include "runners/slurm/client.h"
#include "runners/slurm/slurm_run.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

// A job's log must show why it failed, even where the findings are about something else.
static gboolean add_gate_failures(Document *document, const GPtrArray *analyses, const Gate *gate)
{
    static const char *const outcomes[GATE_COUNT] = {
        [GATE_REGRESSION] = "is worse than its neighbour",
        [GATE_SLOWER] = "is worse than the baseline,",
        [GATE_INCONCLUSIVE] = "is not settled against",
    };
    gboolean failed = FALSE;
    for (GateCondition condition = 0; condition < GATE_COUNT; condition++)
        for (guint i = 0; i < analyses->len && gate->fails_on[condition]; i++) {
            const Page page = {.document = document, .analysis = analyses->pdata[i]};
            const Comparison *found = gate_find(page.analysis->assessment, condition);
            if (!found)
                continue;
            const char *name = code(document, page.analysis->workload->record.name);
            document_say(document, "The gate fails on `%s`: %s%s%s %s %s.",
                         gate_condition_names[condition], analyses->len > 1 ? name : "",
                         analyses->len > 1 ? ": " : "", say_cell(&page, found->pair.cell),
                         outcomes[condition], say_cell(&page, found->pair.base));
            failed = TRUE;
        }
    return failed;
}

static ExitCode summarise(const char *folder, const GPtrArray *analyses, const RunOptions *options)
{
    g_autoptr(Document) document = report_document(analyses, TRUE);
    Gate gate;
    run_options_gate(options, &gate, NULL); // a bad list was refused before the run
    const gboolean gate_failed = add_gate_failures(document, analyses, &gate);
    g_autofree char *path = g_build_filename(folder, "report.md", NULL);
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    document_say(document, "`Report: %s`", shown);
    terminal_print_document(document);

    if (results_have_failure(((const Analysis *)analyses->pdata[0])->results))
        return EXIT_CELL_FAILED;
    return gate_failed ? EXIT_REGRESSION : EXIT_DONE;
}

// Whether each cell has failed or has been set against another, which is the least that a gate
// needs.
static gboolean has_judged_all(const GPtrArray *analyses)
{
    for (guint i = 0; i < analyses->len; i++) {
        const Analysis *analysis = analyses->pdata[i];
        if (analysis->results->run.unbuilt)
            return FALSE;
        for (guint cell = 0; cell < analysis->results->grid->cells->len; cell++)
            if (analysis_outcome(analysis, cell)->status == STATUS_PENDING)
                return FALSE;
        for (guint j = 0; j < analysis->assessment->comparisons->len; j++)
            if (!isfinite(assessment_comparison(analysis->assessment, j)->judgement.high))
                return FALSE;
    }
    return TRUE;
}

// The time limit is the user's own wish, and so no error, unless it left a cell unjudged.
static ExitCode conclude_out_of_time(const char *folder, const Results *results,
                                     const RunOptions *options, GError **error)
{
    g_autoptr(GPtrArray) analyses = results ? analyses_new(results) : g_ptr_array_new();
    if (analyses->len && !outputs_write_analyses(folder, analyses, error))
        return EXIT_CANNOT_GO_ON;
    const ExitCode exit_code = analyses->len ? summarise(folder, analyses, options) : EXIT_DONE;
    (void)fflush(stdout);
    terminal_print_line(analyses->len ? "optmatrix: the time limit ran out, so this is what there "
                                        "is so far; repeat the command to resume in "
                                      : "optmatrix: the time limit ran out before anything was "
                                        "measured; repeat the command to resume with the builds "
                                        "that are finished in ",
                        folder);
    return exit_code != EXIT_DONE || (analyses->len && has_judged_all(analyses))
               ? exit_code
               : EXIT_CANNOT_GO_ON;
}

static ExitCode conclude(const char *folder, const Results *results, gboolean went_through,
                         const RunOptions *options, GError **error)
{
    if (g_error_matches(*error, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME)) {
        g_clear_error(error);
        return conclude_out_of_time(folder, results, options, error);
    }
    if (!results || results->workloads->len == 0)
        return EXIT_CANNOT_GO_ON;
    // Even a stopped run gets its reports, so that an earlier run's are not mistaken for them.
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    if (!went_through) {
        outputs_write_analyses(folder, analyses, NULL);
        // Repeating a mistake would get no further.
        if (!g_error_matches(*error, OPTMATRIX_ERROR, ERROR_INPUT))
            terminal_print_line(
                "optmatrix: what was measured is kept; repeat the command to resume in ", folder);
        return EXIT_CANNOT_GO_ON;
    }
    return outputs_write_analyses(folder, analyses, error) ? summarise(folder, analyses, options)
                                                           : EXIT_CANNOT_GO_ON;
}

static ExitCode conduct_in(const char *folder, const Plan *plan, const RunOptions *options,
                           const char *invocation, GError **error)
{
    g_autoptr(Store) store = store_open(folder, STORE_WRITE, error);
    if (!store)
        return EXIT_CANNOT_GO_ON;
    if (options->more && !store_load_latest(store, NULL)) {
        fail_input(error, "--more has no run to add to in %s; leave it out to start one", folder);
        return EXIT_BAD_INPUT;
    }
    interrupt_catch_signals();
    Progress *progress = terminal_progress_new();
    const guint jobs = options->jobs ? (guint)strtoul(options->jobs, NULL, 10) : 0;
    const gboolean finished = campaign_run(&(Campaign){.plan = plan,
                                                       .store = store,
                                                       .progress = progress,
                                                       .jobs = jobs,
                                                       .invocation = invocation,
                                                       .more = options->more},
                                           error);
    terminal_progress_free(progress);
    if (options->more && g_error_matches(*error, OPTMATRIX_ERROR, ERROR_INPUT))
        return EXIT_BAD_INPUT;
    return conclude(folder, store_results(store), finished, options, error);
}

static char *describe_invocation(char **arguments)
{
    g_autofree char *typed = words_join(WORDS(arguments));
    g_autofree char *here = g_get_current_dir();
    g_autofree char *quoted = word_quote(here);
    // The arguments may be relative paths, and the report is read elsewhere.
    return g_strconcat("cd ", quoted, " && optmatrix ", typed, NULL);
}

// The exit code stays the run's.
static ExitCode go_on_to_why(const char *folder, const RunOptions *options, ExitCode exit_code,
                             GError **error)
{
    if (!options->why || *error || exit_code == EXIT_CANNOT_GO_ON || interrupt_seconds_left() <= 0)
        return exit_code;
    return why_follow_run(folder, error) ? exit_code : EXIT_CANNOT_GO_ON;
}

ExitCode conduct_experiment(const Experiment *experiment, const RunOptions *options,
                            char **arguments, GError **error)
{
    g_autofree char *folder = run_options_folder(options, experiment);
    g_autoptr(Plan) plan = plan_new(experiment, folder, error);
    const int lock = plan ? campaign_claim_folder(folder, error) : -1;
    if (lock < 0)
        return EXIT_BAD_INPUT;
    g_autofree char *invocation = describe_invocation(arguments);
    const ExitCode exit_code = conduct_in(folder, plan, options, invocation, error);
    close(lock);
    return go_on_to_why(folder, options, exit_code, error);
}

static gboolean check_nothing_lost(const Results *results, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < results->workloads->len; i++) {
        const WorkloadResults *workload = results->workloads->pdata[i];
        if (workload->record.lost)
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", workload->record.name);
    }
    if (names->len)
        g_set_error(error, OPTMATRIX_ERROR, ERROR_SYSTEM,
                    "no results for %s; repeat the command to submit only what is missing",
                    names->str);
    return names->len == 0;
}

static ExitCode conduct_slurm_run(SlurmRun slurm, const RunOptions *options, GError **error)
{
    g_autoptr(Store) store = store_open(slurm.folder, STORE_WRITE, error);
    if (!store)
        return EXIT_CANNOT_GO_ON;
    interrupt_catch_signals();
    Progress *progress = terminal_progress_new();
    slurm.store = store;
    slurm.progress = progress;
    const gboolean went_through = slurm_run(&slurm, error);
    terminal_progress_free(progress);
    if (g_error_matches(*error, OPTMATRIX_ERROR, ERROR_INPUT))
        return EXIT_BAD_INPUT;
    const Results *results = store_results(store);
    const ExitCode exit_code = conclude(slurm.folder, results, went_through, options, error);
    return *error || !check_nothing_lost(results, error) ? EXIT_CANNOT_GO_ON : exit_code;
}

ExitCode conduct_on_slurm(const Experiment *experiment, const RunOptions *options,
                          const char *sbatch_options, char **arguments, GError **error)
{
    g_autofree char *folder = run_options_folder(options, experiment);
    if (options->more) {
        fail_input(error,
                   "--more cannot be used with --slurm, whose next job may get another node");
        return EXIT_BAD_INPUT;
    }
    g_auto(GStrv) words = slurm_read_options(sbatch_options, error);
    const int lock = words ? campaign_claim_folder(folder, error) : -1;
    if (lock < 0)
        return EXIT_BAD_INPUT;
    g_autofree char *invocation = describe_invocation(arguments);
    const SlurmRun slurm = {.experiment = experiment,
                            .folder = folder,
                            .sbatch_options = WORDS(words),
                            .arguments = WORDS(arguments + 1),
                            .invocation = invocation};
    const ExitCode exit_code = conduct_slurm_run(slurm, options, error);
    close(lock);
    return go_on_to_why(folder, options, exit_code, error);
}
