#include "cli/conduct.h"
#include "runners/process/interrupt.h"
#include "runners/slurm/fingerprint.h"
#include "runners/slurm/task.h"

#include <math.h>
#include <string.h>

// GLib would take the word after a bare --slurm for its value.
static char **with_slurm_value(char **arguments)
{
    char **words = g_strdupv(arguments);
    for (char **word = words; *word && strcmp(*word, "--") != 0; word++)
        if (strcmp(*word, "--slurm") == 0) {
            g_free(*word);
            *word = g_strdup("--slurm=");
        }
    return words;
}

// On a node: one workload, in a results folder of its own.
static ExitCode run_task(Experiment *experiment, RunOptions *options, const char *task_key,
                         char **arguments, GError **error)
{
    guint workload = 0;
    if (!slurm_select_workload(task_key, experiment, &workload, error))
        return EXIT_BAD_INPUT;
    g_autofree char *folder = run_options_folder(options, experiment);
    g_free(options->out);
    options->out = task_folder(folder, workload);
    // These two are for the command that submitted the job.
    options->why = FALSE;
    interrupt_limit_time(INFINITY);
    return conduct_experiment(experiment, options, arguments, error);
}

ExitCode command_run(char **arguments, GError **error)
{
    g_auto(RunOptions) options = {0};
    g_auto(GStrv) only = NULL;
    g_autofree char *sbatch_options = NULL;
    g_autofree char *task_key = NULL;
    const GOptionEntry entries[] = {
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only,
         "Keep the cells that match; may be repeated", "SELECTOR"},
        {"slurm", 0, 0, G_OPTION_ARG_FILENAME, &sbatch_options,
         "A Slurm job for each workload; OPTIONS, if any, go to sbatch", "OPTIONS"},
        {"slurm-task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &task_key, NULL, NULL},
        {0},
    };
    const Usage usage = {
        "FILE",
        "Builds, trains, checks, measures and profiles every cell of an experiment file.\n"
        "An unfinished run resumes. A finished one is measured afresh, reusing its builds.",
        "Examples:\n"
        "  optmatrix run configs/mcf/mcf.cfg\n"
        "  optmatrix run bench.cfg --only lto=on --budget 120 --fail-on-regression\n"
        "  optmatrix run suite.cfg --slurm='--partition=bench --time=60'\n",
        entries, &options};
    g_auto(GStrv) words = with_slurm_value(arguments);
    g_auto(GStrv) operands = options_parse(&usage, words, error);
    g_autoptr(Experiment) experiment =
        operands ? run_options_read_file(&options, operands, only, error) : NULL;
    if (!experiment)
        return EXIT_BAD_INPUT;
    if (task_key)
        return run_task(experiment, &options, task_key, arguments, error);
    return sbatch_options ? conduct_on_slurm(experiment, &options, sbatch_options, arguments, error)
                          : conduct_experiment(experiment, &options, arguments, error);
}
