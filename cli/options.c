#include "cli/options.h"

#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *value, *help;
} measure_help[MEASURE_OPTION_COUNT] = {
    {"M", "time (default), compile-time, or an event"},
    {"PERCENT", "A smaller difference does not matter (1)"},
    {"M", "auto (default), lockstep or solo"},
    {"N", "Exactly N rounds (default: until settled)"},
    {"SECONDS", "Time to measure each workload for, at most"},
    {"SECONDS", "Limit for one run (600)"},
    {"LIST", "CPUs to run on (default: one quiet core)"},
    {"LIST", "Events to count, such as cycles:u,branches:u"},
    {"auto|off", "Check small changes for alignment luck (auto)"},
};

void run_options_clear(RunOptions *options)
{
    g_free(options->out);
    g_free(options->jobs);
    g_free(options->time_limit);
    g_strfreev(options->fail_on);
    for (gsize i = 0; i < MEASURE_OPTION_COUNT; i++)
        g_free(options->measure[i]);
}

// Every value is taken as a file name, which is GLib's way to leave its bytes alone.
static void add_shared(GArray *entries, RunOptions *options)
{
    const GOptionEntry own[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &options->out, "Results folder (optmatrix-out/NAME)",
         "DIR"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &options->jobs,
         "Build steps at once (one for each CPU)", "N"},
        {"fail-on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->fail_on,
         "Exit with 1 on any of regression,slower,inconclusive", "LIST"},
        {"fail-on-regression", 0, 0, G_OPTION_ARG_NONE, &options->fail_on_regression,
         "Exit with 1 when there is a regression", NULL},
        {"why", 0, 0, G_OPTION_ARG_NONE, &options->why, "Go on to 'why' when there is a regression",
         NULL},
        {"more", 0, 0, G_OPTION_ARG_NONE, &options->more, "Add rounds to the folder's finished run",
         NULL},
        {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &options->time_limit,
         "For the whole command, builds included", "SECONDS"},
    };
    g_array_append_vals(entries, own, G_N_ELEMENTS(own));
    for (gsize i = 0; i < MEASURE_OPTION_COUNT; i++) {
        const GOptionEntry entry = {measure_keys[i],
                                    0,
                                    0,
                                    G_OPTION_ARG_FILENAME,
                                    &options->measure[i],
                                    measure_help[i].help,
                                    measure_help[i].value};
        g_array_append_val(entries, entry);
    }
}

static gboolean refuse_option(const GArray *entries, const char *command, const char *typed,
                              GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(names, (gpointer)g_array_index(entries, GOptionEntry, i).long_name);
    g_ptr_array_add(names, NULL);
    const char *bare = typed + strspn(typed, "-");
    g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
    const char *nearest = word_nearest(name, WORDS(names->pdata));
    if (nearest)
        return fail_input(error, "unknown option %s; did you mean --%s?", typed, nearest);
    return fail_input(error, "unknown option %s; %ssee 'optmatrix %s --help'", typed,
                      typed[1] != '-' && strcmp(command, "compare") == 0
                          ? "a variant goes in quotes, as in 'gcc -O2'; "
                          : "",
                      command);
}

// `name` may have "=VALUE" after it.
static const GOptionEntry *find_long(const GArray *entries, const char *name)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, "="));
    for (guint i = 0; i < entries->len; i++)
        if (strcmp(g_array_index(entries, GOptionEntry, i).long_name, bare) == 0)
            return &g_array_index(entries, GOptionEntry, i);
    return NULL;
}

static const GOptionEntry *find_short(const GArray *entries, char letter)
{
    for (guint i = 0; letter && i < entries->len; i++)
        if (g_array_index(entries, GOptionEntry, i).short_name == letter)
            return &g_array_index(entries, GOptionEntry, i);
    return NULL;
}

// The option in `word` that takes a value, or NULL. `joined` is that value, if `word` holds it.
static const GOptionEntry *find_valued(const GArray *entries, const char *word, const char **joined)
{
    const GOptionEntry *entry = NULL;
    if (g_str_has_prefix(word, "--")) {
        entry = strchr(word, '=') ? NULL : find_long(entries, word + 2);
    } else if (*word == '-') {
        do
            entry = find_short(entries, *++word);
        while (entry && entry->arg == G_OPTION_ARG_NONE);
        *joined = entry && word[1] ? word + 1 : NULL;
    }
    return entry && entry->arg != G_OPTION_ARG_NONE ? entry : NULL;
}

// GLib reads -j4 as the options j and 4, so it gets -j 4.
static char **separate_values(const GArray *entries, char **word, GError **error)
{
    g_auto(GStrv) words = g_new0(char *, 1);
    for (; *word && strcmp(*word, "--") != 0; word++) {
        // Else -out would name the folder "ut".
        if (**word == '-' && find_long(entries, *word + 1)) {
            fail_input(error, "unknown option %s; did you mean -%s?", *word, *word);
            return NULL;
        }
        const char *joined = NULL;
        const gboolean has_value = find_valued(entries, *word, &joined) != NULL;
        g_autofree char *option = g_strndup(*word, strlen(*word) - (joined ? strlen(joined) : 0));
        words_append(&words, option);
        if (joined)
            words_append(&words, joined + (*joined == '='));
        else if (has_value && word[1])
            words_append(&words, *++word);
    }
    words_extend(&words, WORDS(word));
    return g_steal_pointer(&words);
}

char **options_parse(const Usage *usage, char **arguments, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (const GOptionEntry *entry = usage->entries; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);
    if (usage->shared)
        add_shared(entries, usage->shared);
    gboolean verbose = FALSE;
    g_array_append_vals(entries,
                        &(GOptionEntry){"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose,
                                        "Log each command and each decision to stderr", NULL},
                        1);

    g_autofree char *name = g_strconcat("optmatrix ", arguments[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->examples);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, (const GOptionEntry *)(void *)entries->data, NULL);
    g_auto(GStrv) rest = separate_values(entries, arguments, error);
    if (!rest || !g_option_context_parse_strv(context, &rest, error))
        return NULL;
    if (verbose)
        terminal_show_log();

    g_auto(GStrv) operands = g_new0(char *, 1);
    gboolean after_dashes = FALSE;
    for (char **word = rest + 1; *word; word++) {
        if (!after_dashes && strcmp(*word, "--") == 0) {
            after_dashes = TRUE;
        } else if (!after_dashes && **word == '-') {
            refuse_option(entries, arguments[0], *word, error);
            return NULL;
        } else {
            words_append(&operands, *word);
        }
    }
    return g_steal_pointer(&operands);
}

gboolean options_start_time_limit(const char *typed, GError **error)
{
    if (!typed)
        return TRUE;
    char *end = NULL;
    const double seconds = g_ascii_strtod(typed, &end);
    if (*end || !isfinite(seconds) || seconds <= 0)
        return fail_input(error, "--time-limit must be a number of seconds above 0, not '%s'",
                          typed);
    interrupt_limit_time(seconds);
    return TRUE;
}

gboolean run_options_gate(const RunOptions *options, Gate *gate, GError **error)
{
    *gate = (Gate){.fails_on[GATE_REGRESSION] = options->fail_on_regression};
    for (char **list = options->fail_on; list && *list; list++)
        if (!gate_add(gate, *list, error))
            return fail_at(error, "--fail-on");
    return TRUE;
}

gboolean run_options_apply(const RunOptions *options, Experiment *experiment, GError **error)
{
    enum { MOST_JOBS = 4096 };
    if (options->jobs && !g_ascii_string_to_unsigned(options->jobs, 10, 1, MOST_JOBS, NULL, NULL))
        return fail_input(error, "--jobs must be a whole number from 1 to %d, not '%s'", MOST_JOBS,
                          options->jobs);
    if (options->out && !*options->out)
        return fail_input(error, "--out is empty");
    Gate gate;
    if (!run_options_gate(options, &gate, error))
        return FALSE;
    experiment->measure.insists = gate.fails_on[GATE_INCONCLUSIVE];
    for (gsize i = 0; i < MEASURE_OPTION_COUNT; i++) {
        g_autofree char *origin = g_strconcat("--", measure_keys[i], NULL);
        if (options->measure[i] &&
            !measure_set(&experiment->measure, measure_keys[i], options->measure[i], origin, error))
            return FALSE;
    }
    return options_start_time_limit(options->time_limit, error);
}

char *run_options_folder(const RunOptions *options, const Experiment *experiment)
{
    return options->out ? g_strdup(options->out)
                        : g_build_filename("optmatrix-out", experiment->name, NULL);
}

Experiment *run_options_read_file(const RunOptions *options, char **operands, char **only,
                                  GError **error)
{
    if (g_strv_length(operands) != 1) {
        fail_input(error, "give one experiment file; see '%s --help'", g_get_prgname());
        return NULL;
    }
    g_autoptr(Experiment) experiment = experiment_read(operands[0], WORDS(only), error);
    return experiment && run_options_apply(options, experiment, error)
               ? g_steal_pointer(&experiment)
               : NULL;
}
