#include "cli/conduct.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"
#include "runners/slurm/slurm_run.h"

#include <math.h>

// On a node: one workload, in a results folder of its own.
static gboolean narrow_to_task(Experiment *experiment, RunOptions *options, const char *task_key,
                               GError **error)
{
    guint workload = 0;
    if (!slurm_select_workload(task_key, experiment, &workload, error))
        return FALSE;
    options->out = word_intern(task_folder(options->out, workload));
    // These are for the command that submitted the job.
    options->slurm = NULL;
    options->why = FALSE;
    interrupt_limit_time(INFINITY);
    return TRUE;
}

ExitCode command_run(char **arguments, GError **error)
{
    RunOptions options = {0};
    char **only = NULL, **names = NULL;
    const char *task_key = NULL;
    const Option entries[] = {
        {"only", "SELECTOR", "Keep the cells that match; may be repeated", .list = &only},
        {"workload", "NAME", "Only this workload; may be repeated", .list = &names},
        {"slurm", "OPTIONS", "A Slurm job for each workload; OPTIONS, if any, go to sbatch",
         .text = &options.slurm, .is_optional = TRUE},
        {"slurm-task", NULL, NULL, .text = &task_key},
        {0},
    };
    const Usage usage = {entries, "one experiment file", .least = 1, .most = 1};
    const char *path = *run_options_parse(&options, &usage, arguments);
    if (options.slurm && options.more)
        options_refuse("--more cannot be used with --slurm, whose next job may get another node");
    g_autoptr(Experiment) experiment = run_options_read_file(&options, path, only, error);
    if (!experiment || !experiment_choose(experiment, WORDS(names), error) ||
        (task_key && !narrow_to_task(experiment, &options, task_key, error)))
        return EXIT_ERROR;
    return conduct_experiment(experiment, &options, error);
}
