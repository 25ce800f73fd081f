#include "cli/conduct.h"

#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/each.h"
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

static const Option measure_options[MEASURE_OPTION_COUNT] = {
    {.value = "M", "time (default), compile-time, or an event"},
    {.value = "PERCENT", "A smaller difference does not matter (1)"},
    {.value = "M", "auto (default), lockstep or solo"},
    {.value = "N", "Exactly N rounds (default: until settled)"},
    {.value = "SECONDS", "Time to measure each workload for, at most"},
    {.value = "SECONDS", "Limit for one run (600)"},
    {.value = "LIST", "CPUs to run on (default: one quiet core)"},
    {.value = "LIST", "Events to count, such as cycles:u,branches:u"},
    {.value = "auto|off", "Check small changes for alignment luck (auto)"},
};

char **run_options_parse(RunOptions *options, const Usage *usage, char **arguments)
{
    enum { MOST_AT_ONCE = 4096 };
    const char *jobs = NULL;
    char **fail_on = NULL;
    const Option own[] = {
        {"out", "DIR", "Results folder (optmatrix-out/NAME)", .text = &options->out, .letter = 'o'},
        {"jobs", "N", "Build steps at once (one for each CPU)", .text = &jobs, .letter = 'j'},
        {"fail-on", "LIST", "Exit with 1 on any of regression,slower,inconclusive",
         .list = &fail_on},
        {"fail-on-regression", NULL, "Exit with 1 when there is a regression",
         .flag = &options->gate.fails_on[GATE_REGRESSION]},
        {"why", NULL, "Go on to 'why' when there is a regression", .flag = &options->why},
        {"more", NULL, "Add rounds to the folder's finished run", .flag = &options->more},
        {"time-limit", "SECONDS", "For the whole command, builds included",
         .text = &options->time_limit},
    };
    g_autoptr(GArray) shared = g_array_new(TRUE, TRUE, sizeof(Option));
    g_array_append_vals(shared, own, G_N_ELEMENTS(own));
    for (gsize i = 0; i < MEASURE_OPTION_COUNT; i++) {
        Option option = measure_options[i];
        option.name = measure_keys[i];
        option.text = &options->measure[i];
        g_array_append_val(shared, option);
    }
    options->arguments = arguments;
    char **operands = options_parse(usage, &g_array_index(shared, Option, 0), arguments);

    guint64 count = 0;
    if (jobs && !g_ascii_string_to_unsigned(jobs, 10, 1, MOST_AT_ONCE, &count, NULL))
        options_refuse("--jobs must be a whole number from 1 to %d, not '%s'", MOST_AT_ONCE, jobs);
    options->jobs = (guint)count;
    if (options->out && !*options->out)
        options_refuse("--out is empty");
    g_autoptr(GError) error = NULL;
    for (; fail_on && *fail_on; fail_on++)
        if (!gate_add(&options->gate, *fail_on, &error))
            options_refuse("--fail-on: %s", error->message);
    options_start_time_limit(options->time_limit);
    return operands;
}

gboolean run_options_apply(RunOptions *options, Experiment *experiment, GError **error)
{
    if (!options->out)
        options->out = word_intern(g_build_filename("optmatrix-out", experiment->name, NULL));
    experiment->measure.insists = options->gate.fails_on[GATE_INCONCLUSIVE];
    for (gsize i = 0; i < MEASURE_OPTION_COUNT; i++) {
        g_autofree char *origin = g_strconcat("--", measure_keys[i], NULL);
        if (options->measure[i] &&
            !measure_set(&experiment->measure, measure_keys[i], options->measure[i], origin, error))
            return FALSE;
    }
    return TRUE;
}

Experiment *run_options_read_file(RunOptions *options, const char *path, char **only,
                                  GError **error)
{
    g_autoptr(Experiment) experiment = experiment_read(path, WORDS(only), error);
    return experiment && run_options_apply(options, experiment, error)
               ? g_steal_pointer(&experiment)
               : NULL;
}

// What to do about a comparison that fails the gate; NULL where say_why_command() says it.
static const char *say_remedy(const Page *page, const Comparison *found, GateCondition condition,
                              const RunOptions *options)
{
    const Analysis *analysis = page->analysis;
    g_auto(GStrv) words = NULL;
    if (condition == GATE_INCONCLUSIVE && options->slurm)
        return say(page->document, "To settle it, repeat the command with a larger `--budget`.");
    if (condition == GATE_INCONCLUSIVE) {
        const gboolean adds_rounds = analysis->results->run.finished && !options->more;
        words_add(&words, "optmatrix", options->arguments[0], adds_rounds ? "--more" : NULL, NULL);
        words_extend(&words, WORDS(options->arguments + 1));
    } else if (!comparison_is_regression(found)) {
        words_add(&words, "optmatrix", "why", options->out, "--pair",
                  analysis_cell_id(analysis, found->pair.base),
                  analysis_cell_id(analysis, found->pair.cell),
                  analysis->results->workloads->len > 1 ? "--workload" : NULL,
                  analysis_name(analysis), NULL);
    }
    g_autofree char *command = words ? words_join(WORDS(words)) : NULL;
    const char *aim = condition == GATE_INCONCLUSIVE ? "settle it" : "find the cause";
    return command ? say(page->document, "To %s: `%s`", aim, command) : NULL;
}

// A job's log must show why it failed, even where the findings are about something else.
static gboolean add_gate_failure(Block *lines, const GPtrArray *analyses, GateCondition condition,
                                 const RunOptions *options)
{
    static const char *const outcomes[GATE_COUNT] = {
        [GATE_REGRESSION] = "is worse than its neighbour",
        [GATE_SLOWER] = "is worse than the baseline,",
        [GATE_INCONCLUSIVE] = "is not settled against",
    };
    Document *document = lines->document;
    Page page = {.document = document};
    const Comparison *worst = NULL;
    guint count = 0;
    pointers_for_each (const Analysis, analysis, analyses) {
        const Comparison *found = gate_find(analysis->assessment, condition);
        count += found != NULL;
        if (found && (!worst || found->judgement.ratio > worst->judgement.ratio)) {
            worst = found;
            page.analysis = analysis;
        }
    }
    if (!worst)
        return FALSE;
    const char *name =
        analyses->len > 1 ? say(document, "in `%s`, ", analysis_name(page.analysis)) : "";
    const char *others = count > 1 ? say(document, " So it is in %s.",
                                         say_number_of(document, count - 1, "more workload"))
                                   : "";
    block_say(lines, "The gate fails on `%s`: %s%s %s %s.%s", gate_condition_names[condition], name,
              say_cell(&page, worst->pair.cell), outcomes[condition],
              say_cell(&page, worst->pair.base), others);
    if (condition != GATE_INCONCLUSIVE && comparison_may_be_luck(page.analysis, worst))
        block_add(lines, "The layout check has not confirmed that.");
    block_add(lines, say_remedy(&page, worst, condition, options));
    return TRUE;
}

static ExitCode summarise(const GPtrArray *analyses, const char *path, const RunOptions *options)
{
    g_autoptr(Document) document = summary_document(analyses);
    Block *end = block_needed(document_paragraph(document, NULL), NEED_ALWAYS);
    gboolean gate_failed = FALSE;
    for (GateCondition condition = 0; condition < GATE_COUNT; condition++)
        if (options->gate.fails_on[condition])
            gate_failed |= add_gate_failure(end, analyses, condition, options);
    if (!options->why || analyses->len > 1)
        block_add(end, say_why_command(document, analyses, options->out));
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    block_say(end, "`Report: %s`", shown);
    terminal_print_summary(document);

    if (results_have_failure(analyses_results(analyses)))
        return EXIT_CELL_FAILED;
    return gate_failed ? EXIT_REGRESSION : EXIT_DONE;
}

// Whether each cell has failed or has been set against another, which is the least that a gate
// needs.
static gboolean has_judged_all(const GPtrArray *analyses)
{
    pointers_for_each (const Analysis, analysis, analyses) {
        if (analysis->results->run.unbuilt)
            return FALSE;
        for (guint cell = 0; cell < analysis->results->grid->cells->len; cell++)
            if (analysis_outcome(analysis, cell)->status == STATUS_PENDING)
                return FALSE;
        array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
            if (!isfinite(comparison->judgement.high))
                return FALSE;
    }
    return TRUE;
}

// `error` is what ended the measuring, if anything did. The time limit is the user's own wish, and
// so no error, unless it left a cell unjudged.
static ExitCode conclude(const Results *results, const RunOptions *options, GError **error)
{
    const gboolean out_of_time = g_error_matches(*error, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME);
    if (out_of_time)
        g_clear_error(error);
    if (!results || results->workloads->len == 0) {
        if (out_of_time)
            terminal_print_line(
                "optmatrix: the time limit ran out before anything was measured; "
                "repeat the command to resume with the builds that are finished in ",
                options->out);
        return EXIT_CANNOT_GO_ON;
    }
    // Even a stopped run gets its reports, so that an earlier run's are not mistaken for them.
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    if (*error) {
        outputs_write_reports(options->out, analyses, NULL);
        // Repeating a mistake would get no further.
        if (!g_error_matches(*error, OPTMATRIX_ERROR, ERROR_INPUT))
            terminal_print_line(
                "optmatrix: what was measured is kept; repeat the command to resume in ",
                options->out);
        return EXIT_ERROR;
    }
    const char *report = outputs_write_reports(options->out, analyses, error);
    if (!report)
        return EXIT_ERROR;
    const ExitCode exit_code = summarise(analyses, report, options);
    if (!out_of_time)
        return exit_code;
    (void)fflush(stdout);
    terminal_print_line("optmatrix: the time limit ran out, so this is what there is so far; "
                        "repeat the command to resume in ",
                        options->out);
    return exit_code != EXIT_DONE || has_judged_all(analyses) ? exit_code : EXIT_CANNOT_GO_ON;
}

static char *describe_invocation(char **arguments)
{
    g_autofree char *typed = words_join(WORDS(arguments));
    g_autofree char *here = g_get_current_dir();
    g_autofree char *quoted = word_quote(here);
    // The arguments may be relative paths, and the report is read elsewhere.
    return g_strconcat("cd ", quoted, " && optmatrix ", typed, NULL);
}

static gboolean check_nothing_lost(const Results *results, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        if (workload->record.lost)
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", workload->record.name);
    return names->len == 0 ||
           fail_as(error, ERROR_SYSTEM,
                   "no results for %s; repeat the command to submit only what is missing",
                   names->str);
}

// With a `plan` it measures here, and without one through Slurm.
static ExitCode measure(const Experiment *experiment, const Plan *plan, char **sbatch_options,
                        const RunOptions *options, GError **error)
{
    g_autoptr(Store) store = store_open(options->out, STORE_WRITE, error);
    if (!store)
        return EXIT_ERROR;
    if (options->more && !store_load_latest(store, NULL)) {
        fail_input(error, "--more has no run to add to in %s; leave it out to start one",
                   options->out);
        return EXIT_ERROR;
    }
    g_autofree char *invocation = describe_invocation(options->arguments);
    gboolean is_suite = experiment->workloads->len > 1;
    pointers_for_each (const Workload, workload, experiment->workloads)
        is_suite |= workload->metrics != NULL;
    if (is_suite)
        terminal_begin_suite();
    interrupt_catch_signals();
    if (plan)
        campaign_run(&(Campaign){.plan = plan,
                                 .store = store,
                                 .progress = terminal_progress(),
                                 .jobs = options->jobs,
                                 .invocation = invocation,
                                 .more = options->more},
                     error);
    else
        slurm_run(&(SlurmRun){.experiment = experiment,
                              .folder = options->out,
                              .store = store,
                              .progress = terminal_progress(),
                              .sbatch_options = WORDS(sbatch_options),
                              .arguments = WORDS(options->arguments + 1),
                              .invocation = invocation},
                  error);
    // Either refuses before it has changed anything.
    if ((options->more || !plan) && g_error_matches(*error, OPTMATRIX_ERROR, ERROR_INPUT))
        return EXIT_ERROR;
    const Results *results = store_results(store);
    const ExitCode exit_code = conclude(results, options, error);
    return *error || (results && !check_nothing_lost(results, error)) ? EXIT_ERROR : exit_code;
}

ExitCode conduct_experiment(const Experiment *experiment, const RunOptions *options, GError **error)
{
    g_auto(GStrv) sbatch_options =
        options->slurm ? slurm_read_options(options->slurm, error) : NULL;
    g_autoptr(Plan) plan = options->slurm ? NULL : plan_new(experiment, options->out, error);
    const int lock = *error ? -1 : campaign_claim_folder(options->out, error);
    if (lock < 0)
        return EXIT_ERROR;
    const ExitCode exit_code = measure(experiment, plan, sbatch_options, options, error);
    close(lock);
    if (!options->why || exit_code == EXIT_CANNOT_GO_ON || interrupt_seconds_left() <= 0)
        return exit_code;
    // The exit code stays the run's.
    return why_follow_run(options->out, error) ? exit_code : EXIT_ERROR;
}
