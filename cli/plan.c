#include "runners/campaign/plan.h"
#include "cli/conduct.h"
#include "matrix/experiment/run_script.h"
#include "matrix/words.h"
#include "runners/builds/script.h"

#include <stdio.h>

// Names and messages may have line breaks, after which the rest would be a command.
G_GNUC_PRINTF(1, 2) static void print_comment(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = word_on_one_line(text);
    printf("# %s\n", line);
}

static void print_cell(const Workload *workload, const char *id, gboolean is_baseline,
                       const Build *build)
{
    (void)putchar('\n');
    print_comment("%s%s", id, is_baseline ? " (baseline)" : "");
    if (build->finished) {
        print_comment("%s: %s", status_names[build->status], build->detail);
        return;
    }
    g_autofree char *folder = word_quote(build->folder);
    g_autofree char *script = build_script(build, SCRIPT_WHOLE);
    const RunContext context = {workload, build->recipe->level_env,
                                command_script_paths(workload->dir)};
    g_autofree char *run = run_script(&context, (const char *[]){workload->run, NULL}, "", "");
    printf("B=%s; mkdir -p \"$B\"\n%s%s\n", folder, script, run);
}

static void print_plan(const Plan *plan)
{
    const Experiment *experiment = plan->experiment;
    const Grid *grid = experiment->grid;
    for (guint i = 0; i < experiment->workloads->len; i++) {
        const Workload *workload = experiment->workloads->pdata[i];
        g_autofree char *root = word_quote(workload->root);
        (void)fputs(i ? "\n" : "", stdout);
        print_comment("Workload %s: %u cell%s", workload->name, grid->cells->len,
                      grid->cells->len == 1 ? "" : "s");
        printf("cd %s\n", root);
        g_autofree char *setup = run_script_setup(
            &(RunContext){workload, NULL, command_script_paths(workload->dir)}, NULL);
        (void)fputs(setup, stdout);
        for (guint cell = 0; cell < grid->cells->len; cell++)
            print_cell(workload, grid_cell(grid, cell)->id, cell == grid->baseline,
                       plan_builds(plan, i)[cell]);
    }
}

ExitCode command_plan(char **arguments, GError **error)
{
    RunOptions options = {0};
    char **only = NULL, **names = NULL;
    const Option entries[] = {
        {"only", "SELECTOR", "Keep the cells that match; may be repeated", .list = &only},
        {"workload", "NAME", "Only this workload; may be repeated", .list = &names},
        {0},
    };
    const Usage usage = {entries, "one experiment file", .least = 1, .most = 1};
    const char *path = *run_options_parse(&options, &usage, arguments);
    g_autoptr(Experiment) experiment = run_options_read_file(&options, path, only, error);
    if (!experiment || !experiment_choose(experiment, WORDS(names), error))
        return EXIT_ERROR;
    g_autoptr(Plan) plan = plan_new(experiment, options.out, error);
    if (!plan)
        return EXIT_ERROR;
    print_plan(plan);
    return EXIT_DONE;
}
