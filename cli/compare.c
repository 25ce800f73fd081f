#include "cli/conduct.h"
#include "matrix/error.h"
#include "matrix/words.h"

#include <string.h>

typedef struct {
    gboolean prebuilt, no_check;
    char **train;
    char *dir, *build, *exe, *run, *libs, *expect, *tolerance, *check;
} CompareOptions;

static void compare_options_clear(CompareOptions *options)
{
    g_strfreev(options->train);
    g_free(options->dir);
    g_free(options->build);
    g_free(options->exe);
    g_free(options->run);
    g_free(options->libs);
    g_free(options->expect);
    g_free(options->tolerance);
    g_free(options->check);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CompareOptions, compare_options_clear)

static gboolean set_option(Workload *workload, const char *key, const char *text, GError **error)
{
    g_autofree char *origin = g_strconcat("--", key, NULL);
    return !text || workload_set(workload, key, text, error) || fail_at(error, origin);
}

static gboolean complete_workload(Workload *workload, const CompareOptions *options, GError **error)
{
    const char *for_building = options->train   ? "train"
                               : options->libs  ? "libs"
                               : options->build ? "build"
                                                : NULL;
    if (options->prebuilt && for_building)
        return fail_input(error, "--%s has no use with --prebuilt", for_building);
    for (char **command = options->train; command && *command; command++)
        if (!set_option(workload, "train", *command, error))
            return FALSE;
    workload->unchecked = options->no_check;
    return set_option(workload, "dir", options->dir, error) &&
           set_option(workload, "build", options->build, error) &&
           set_option(workload, "exe", options->exe, error) &&
           set_option(workload, "run", options->run, error) &&
           set_option(workload, "libs", options->libs, error) &&
           set_option(workload, "expect", options->expect, error) &&
           set_option(workload, "tolerance", options->tolerance, error) &&
           set_option(workload, "check", options->check, error) && workload_check(workload, error);
}

static Experiment *make_experiment(const CompareOptions *options, char **before, char **after,
                                   GError **error)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)before);
    if (options->prebuilt)
        g_strv_builder_addv(all, (const char **)after);
    g_auto(GStrv) variants = g_strv_builder_end(all);
    if (!options->prebuilt && !*after && !options->build && !options->exe) {
        fail_input(
            error,
            "name the sources after --, as in: optmatrix compare 'gcc -O2' 'gcc -O3' -- main.c");
        return NULL;
    }
    if (g_strv_length(variants) < 2) {
        fail_input(error, "give at least two %s to compare",
                   options->prebuilt ? "programs" : "variants");
        return NULL;
    }
    g_autoptr(Experiment) experiment =
        experiment_from_variants(WORDS(variants), options->prebuilt ? NULL : WORDS(after), error);
    return experiment && complete_workload(experiment->workloads->pdata[0], options, error)
               ? g_steal_pointer(&experiment)
               : NULL;
}

ExitCode command_compare(char **arguments, GError **error)
{
    g_auto(RunOptions) shared = {0};
    g_auto(CompareOptions) own = {0};
    const GOptionEntry entries[] = {
        {"prebuilt", 0, 0, G_OPTION_ARG_NONE, &own.prebuilt,
         "The operands are programs built elsewhere", NULL},
        {"dir", 0, 0, G_OPTION_ARG_FILENAME, &own.dir, "The project, and what {dir} stands for (.)",
         "DIR"},
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &own.build,
         "The project's build command, in place of sources", "COMMAND"},
        {"exe", 0, 0, G_OPTION_ARG_FILENAME, &own.exe,
         "The program that it makes, within the project", "PATH"},
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &own.run, "The measured command ({exe})", "COMMAND"},
        {"train", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &own.train,
         "Trains PGO; may be repeated (as --run)", "COMMAND"},
        {"libs", 0, 0, G_OPTION_ARG_FILENAME, &own.libs, "Libraries to link, such as -lm", "FLAGS"},
        {"expect", 0, 0, G_OPTION_ARG_FILENAME, &own.expect, "The right output (the baseline's)",
         "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &own.tolerance,
         "Relative, for numbers in the output", "X"},
        {"check", 0, 0, G_OPTION_ARG_FILENAME, &own.check,
         "Reads the output, and exits 0 if it is right", "COMMAND"},
        {"no-check", 0, 0, G_OPTION_ARG_NONE, &own.no_check, "Accept any output", NULL},
        {0},
    };
    const Usage usage = {
        "VARIANT... -- SOURCE...",
        "Compares compiler commands on the same sources. The first is the baseline.\n"
        "A bare -fprofile-use asks for the whole cycle: instrument, train and rebuild.",
        "Examples:\n"
        "  optmatrix compare --run '{exe} 40' 'gcc-11 -O2' 'gcc-12 -O2' -- main.c\n"
        "  optmatrix compare --train '{exe} 300 200' --run '{exe} 2400 1600' \\\n"
        "      'gcc -O3 -flto' 'gcc -O3 -flto -fprofile-use' -- *.c\n"
        "  optmatrix compare --dir ../app --build make --exe app 'gcc -O2' 'clang -O2'\n"
        "  optmatrix compare --prebuilt --run '{exe} < input.txt' old/app new/app\n",
        entries, &shared};

    guint dashes = 0;
    while (arguments[dashes] && strcmp(arguments[dashes], "--") != 0)
        dashes++;
    g_autofree char **before = g_memdup2(arguments, (dashes + 1) * sizeof *arguments);
    before[dashes] = NULL;
    g_auto(GStrv) variants = options_parse(&usage, before, error);
    g_autoptr(Experiment) experiment =
        variants ? make_experiment(&own, variants, arguments + dashes + (arguments[dashes] != NULL),
                                   error)
                 : NULL;
    if (!experiment || !run_options_apply(&shared, experiment, error))
        return EXIT_BAD_INPUT;
    return conduct_experiment(experiment, &shared, arguments, error);
}
