#include "cli/conduct.h"

ExitCode command_run(char **arguments, GError **error)
{
    g_auto(RunOptions) options = {0};
    g_auto(GStrv) only = NULL;
    const GOptionEntry entries[] = {
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only,
         "Keep the cells that match; may be repeated", "SELECTOR"},
        {0},
    };
    const Usage usage = {
        "FILE",
        "Builds, trains, checks, measures and profiles every cell of an experiment file.\n"
        "An unfinished run resumes. A finished one is measured afresh, reusing its builds.",
        "Examples:\n"
        "  optmatrix run configs/mcf/mcf.cfg\n"
        "  optmatrix run bench.cfg --only lto=on --budget 120 --fail-on-regression\n",
        entries, &options};
    g_auto(GStrv) operands = options_parse(&usage, arguments, error);
    g_autoptr(Experiment) experiment =
        operands ? run_options_read_file(&options, operands, only, error) : NULL;
    return experiment ? conduct_experiment(experiment, &options, arguments, error) : EXIT_BAD_INPUT;
}
