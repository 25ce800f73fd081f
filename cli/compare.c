#include "cli/conduct.h"
#include "matrix/error.h"
#include "matrix/experiment/workload_keys.h"
#include "matrix/words.h"

enum { MOST_KEYS = 32 };

typedef struct {
    gboolean prebuilt, no_check;
    char **typed[MOST_KEYS]; // for each of workload_keys
} CompareOptions;

static GArray *list_options(CompareOptions *options)
{
    GArray *entries = g_array_new(TRUE, TRUE, sizeof(Option));
    const Option switches[] = {
        {"prebuilt", NULL, "The operands are programs built elsewhere", .flag = &options->prebuilt},
        {"no-check", NULL, "Accept any output", .flag = &options->no_check},
    };
    for (const WorkloadKey *key = workload_keys; key->name; key++) {
        g_assert(key - workload_keys < MOST_KEYS);
        const Option entry = {key->name, key->value, key->help,
                              .list = &options->typed[key - workload_keys]};
        if (key->help)
            g_array_append_val(entries, entry);
    }
    return g_array_append_vals(entries, switches, G_N_ELEMENTS(switches));
}

static gboolean complete_workload(Workload *workload, const CompareOptions *options, GError **error)
{
    workload->unchecked = options->no_check;
    for (const WorkloadKey *key = workload_keys; key->name; key++) {
        g_autofree char *option = g_strconcat("--", key->name, NULL);
        for (char **text = options->typed[key - workload_keys]; text && *text; text++) {
            if (options->prebuilt && key->builds)
                return fail_input(error, "%s has no use with --prebuilt", option);
            const gboolean overridden = text[1] && key->shape != SHAPE_LIST;
            if (!overridden && !workload_set(workload, key, *text, error))
                return fail_at(error, option);
        }
    }
    return workload_check(workload, error);
}

static Experiment *make_experiment(const CompareOptions *options, char **before, char **after,
                                   GError **error)
{
    g_auto(GStrv) variants = words_concat(WORDS(before), NULL);
    if (options->prebuilt)
        words_extend(&variants, WORDS(after));
    if (g_strv_length(variants) < 2)
        options_refuse("give at least two %s to compare",
                       options->prebuilt ? "programs" : "variants");
    g_autoptr(Experiment) experiment =
        experiment_from_variants(WORDS(variants), options->prebuilt ? NULL : WORDS(after), error);
    if (!experiment || !complete_workload(experiment->workloads->pdata[0], options, error))
        return NULL;
    const Workload *workload = experiment->workloads->pdata[0];
    if (!options->prebuilt && !*after && !workload->build)
        options_refuse(
            "name the sources after --, as in: optmatrix compare 'gcc -O2' 'gcc -O3' -- main.c");
    return g_steal_pointer(&experiment);
}

ExitCode command_compare(char **arguments, GError **error)
{
    RunOptions shared = {0};
    CompareOptions own = {0};
    char **sources = NULL;
    g_autoptr(GArray) entries = list_options(&own);
    const Usage usage = {&g_array_index(entries, Option, 0), .most = G_MAXUINT,
                         .after_dashes = &sources};
    char **variants = run_options_parse(&shared, &usage, arguments);
    g_autoptr(Experiment) experiment = make_experiment(&own, variants, sources, error);
    if (!experiment || !run_options_apply(&shared, experiment, error))
        return EXIT_ERROR;
    return conduct_experiment(experiment, &shared, error);
}
