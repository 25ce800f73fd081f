#include "matrix/experiment/workload_keys.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/axis.h"
#include "matrix/experiment/run.h"
#include "matrix/experiment/setting.h"
#include "matrix/words.h"

#include <string.h>

// {dir} is filled in, and a relative path is from `folder`.
static char *resolve(const Workload *workload, const char *text, const char *folder)
{
    g_autofree char *filled = command_fill(text, &(CommandPaths){.dir = workload->dir});
    return g_canonicalize_filename(filled, folder);
}

static gboolean set_path(Workload *workload, const WorkloadKey *key, const char *text,
                         GError **error)
{
    char **path = G_STRUCT_MEMBER_P(workload, key->offset);
    char *resolved = resolve(workload, text, workload->root);
    g_free(*path);
    *path = resolved;
    if (path == &workload->dir)
        return g_file_test(*path, G_FILE_TEST_IS_DIR) ||
               fail_input(error, "there is no folder '%s'", *path);
    return g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
           fail_input(error, "there is no file '%s'", *path);
}

static gboolean set_command(Workload *workload, const WorkloadKey *key, const char *text,
                            GError **error)
{
    char **command = G_STRUCT_MEMBER_P(workload, key->offset);
    g_free(*command);
    *command = g_strstrip(g_strdup(text));
    const gboolean is_client = workload->serve && command == &workload->run;
    return command_check(*command, is_client ? COMMAND_HELPS : key->role, error);
}

static gboolean add_training(Workload *workload, const WorkloadKey *key, const char *text,
                             GError **error)
{
    words_append(&workload->train, text);
    return command_check(text, key->role, error);
}

static gboolean add_setting(Workload *workload, const WorkloadKey *key G_GNUC_UNUSED,
                            const char *text, GError **error)
{
    words_append(&workload->env, text);
    return run_check_setting(text, error);
}

static gboolean set_words(Workload *workload, const WorkloadKey *key, const char *text,
                          GError **error)
{
    char ***words = G_STRUCT_MEMBER_P(workload, key->offset);
    g_strfreev(*words);
    *words = words_split(text, error);
    return *words != NULL;
}

static gboolean set_flags(Workload *workload, const WorkloadKey *key, const char *text,
                          GError **error)
{
    return set_words(workload, key, text, error) && flags_check(WORDS(workload->flags), error);
}

static gboolean set_exe(Workload *workload, const WorkloadKey *key G_GNUC_UNUSED, const char *text,
                        GError **error)
{
    g_autofree char *path = resolve(workload, text, workload->dir);
    const char *within = path_within(path, workload->dir);
    g_free(workload->exe);
    workload->exe = g_strdup(within);
    return (within && *within) ||
           fail_input(error, "'%s' is not a file within %s, where the build runs", text,
                      workload->dir);
}

static gboolean set_tolerance(Workload *workload, const WorkloadKey *key G_GNUC_UNUSED,
                              const char *text, GError **error)
{
    char *end = NULL;
    workload->tolerance = g_ascii_strtod(text, &end);
    return (end != text && !*end && workload->tolerance >= 0 && workload->tolerance < 1) ||
           fail_input(error, "tolerance must be a fraction below 1, such as 1e-6, not '%s'", text);
}

static gboolean read_check(Workload *workload, const config_setting_t *setting, GError **error)
{
    workload->unchecked = !config_setting_get_bool(setting);
    return config_setting_type(setting) == CONFIG_TYPE_BOOL ||
           setting_error(error, setting, "'check' must be one string in double quotes");
}

#define EXAMPLE "( { name = \"speed\"; pattern = \"([0-9.]+) MB/s\"; better = \"higher\"; } )"

static gboolean set_metrics(Workload *workload, const WorkloadKey *key G_GNUC_UNUSED,
                            const char *text, GError **error)
{
    workload->metrics = g_array_new(FALSE, FALSE, sizeof(PrintedMetric));
    g_array_append_vals(workload->metrics, &(PrintedMetric){.source = SOURCE_BENCHMARK}, 1);
    return strcmp(text, "google-benchmark") == 0 ||
           fail_input(
               error,
               "unknown metrics '%s'; give \"google-benchmark\" or, in an experiment file, a "
               "list such as " EXAMPLE,
               text);
}

static gboolean read_text(const config_setting_t *group, const char *key, const char **interned,
                          GError **error)
{
    g_autofree char *text = NULL;
    if (!setting_string(group, key, &text, error))
        return FALSE;
    // A pattern may be of any bytes, but then it could not be stored.
    if (text && !g_utf8_validate(text, -1, NULL))
        return setting_error(error, setting_place(group, key), "'%s' is not valid UTF-8", key);
    *interned = text && *text ? g_intern_string(text) : NULL;
    return TRUE;
}

static gboolean check_pattern(const char *pattern, const config_setting_t *place, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, &problem);
    if (!regex)
        return setting_error(error, place, "bad pattern: %s", problem->message);
    return g_regex_get_capture_count(regex) == 1 ||
           setting_error(error, place,
                         "a pattern needs one group, around the number, and this has %d; write "
                         "any other as (?:...), and a bracket of the output as [(]",
                         g_regex_get_capture_count(regex));
}

static gboolean read_metric(const config_setting_t *group, PrintedMetric *metric, GError **error)
{
    static const char *const keys[] = {"name", "pattern", "unit", "better", "function", NULL};
    const char *better = NULL;
    if (!setting_check_group(group, "a metric", keys, error) ||
        !read_text(group, "name", &metric->name, error) ||
        !read_text(group, "pattern", &metric->pattern, error) ||
        !read_text(group, "unit", &metric->unit, error) ||
        !read_text(group, "function", &metric->function, error) ||
        !read_text(group, "better", &better, error))
        return FALSE;
    if (!metric->name || !metric->pattern)
        return setting_error(error, group, "a metric needs '%s'",
                             metric->name ? "pattern" : "name");
    metric->higher_is_better = g_strcmp0(better, "higher") == 0;
    if (better && !metric->higher_is_better && strcmp(better, "lower") != 0)
        return setting_error(error, setting_place(group, "better"),
                             "'better' is \"lower\" or \"higher\", not \"%s\"", better);
    return check_pattern(metric->pattern, setting_place(group, "pattern"), error);
}

static gboolean read_metrics(Workload *workload, const config_setting_t *list, GError **error)
{
    g_autoptr(GPtrArray) groups = setting_items(list);
    if (groups->len == 0 || !(config_setting_is_group(list) || config_setting_is_list(list)))
        return setting_error(error, list,
                             "'metrics' must be \"google-benchmark\", or a list such as " EXAMPLE);
    workload->metrics = g_array_new(FALSE, FALSE, sizeof(PrintedMetric));
    pointers_for_each (const config_setting_t, group, groups) {
        PrintedMetric metric = {.source = SOURCE_PATTERN, .shares_run = groups->len > 1};
        if (!read_metric(group, &metric, error))
            return FALSE;
        array_for_each (const PrintedMetric, earlier, workload->metrics)
            if (earlier->name == metric.name)
                return setting_error(error, group, "two metrics are called '%s'", metric.name);
        g_array_append_val(workload->metrics, metric);
    }
    return TRUE;
}

// clang-format off
#define COMMAND(member, its_role) .set = set_command, .offset = offsetof(Workload, member), .role = its_role
const WorkloadKey workload_keys[] = {
    {"dir", .set = set_path, .offset = offsetof(Workload, dir),
     .value = "DIR", .help = "The project, and what {dir} stands for (.)"},
    {"build", COMMAND(build, COMMAND_HELPS), .excluded = {"sources"}, .builds = TRUE,
     .value = "COMMAND", .help = "The project's build command, in place of sources"},
    {"exe", .set = set_exe, .excluded = {"sources"},
     .value = "PATH", .help = "The program that it makes, within the project"},
    {"flags", SHAPE_WORDS, set_flags, .offset = offsetof(Workload, flags)},
    {"libs", SHAPE_WORDS, set_words, .offset = offsetof(Workload, libs), .builds = TRUE,
     .value = "FLAGS", .help = "Libraries to link, such as -lm"},
    {"env", SHAPE_LIST, .set = add_setting,
     .value = "NAME=VALUE", .help = "For training and runs; may be repeated"},
    {"setup", COMMAND(setup, COMMAND_HELPS),
     .value = "COMMAND", .help = "Runs once, to fill the folder {data}"},
    {"prepare", COMMAND(prepare, COMMAND_HELPS),
     .value = "COMMAND", .help = "Runs before each run, off the clock"},
    {"serve", COMMAND(serve, COMMAND_RUNS_EXE), .runs = TRUE,
     .value = "COMMAND", .help = "Starts a server on {port}; --run is its client"},
    {"ready", COMMAND(ready, COMMAND_HELPS),
     .value = "COMMAND", .help = "Exits 0 once the server answers"},
    {"train", SHAPE_LIST, add_training, .role = COMMAND_HELPS, .builds = TRUE,
     .value = "COMMAND", .help = "Trains PGO; may be repeated (as --run)"},
    {"run", COMMAND(run, COMMAND_RUNS_EXE), .runs = TRUE,
     .value = "COMMAND", .help = "The measured command ({exe})"},
    {"expect", .set = set_path, .offset = offsetof(Workload, expect), .excluded = {"check"}, .runs = TRUE,
     .value = "FILE", .help = "The right output (the baseline's)"},
    {"tolerance", SHAPE_NUMBER, set_tolerance, .excluded = {"check"},
     .value = "X", .help = "Relative, for numbers in the output"},
    {"check", COMMAND(check, COMMAND_CHECKS_OUTPUT), .read = read_check,
     .excluded = {"expect", "tolerance"}, .runs = TRUE,
     .value = "COMMAND", .help = "Reads the output, and exits 0 if it is right"},
    {"metrics", .set = set_metrics, .read = read_metrics,
     .value = "google-benchmark", .help = "Judge each benchmark by the time that it reports"},
    {0},
};
// clang-format on

gboolean workload_set(Workload *workload, const WorkloadKey *key, const char *text, GError **error)
{
    workload->run_given |= key->runs;
    return key->set(workload, key, text, error);
}

static gboolean check_keys(const config_setting_t *group, const config_setting_t *defaults,
                           GError **error)
{
    g_auto(GStrv) names = NULL;
    words_add(&names, "name", "sources", NULL);
    for (const WorkloadKey *key = workload_keys; key->name; key++)
        words_append(&names, key->name);
    return setting_check_group(group, "a workload", WORDS(names), error) &&
           (!defaults || setting_check_group(defaults, "'defaults'", WORDS(names + 1), error));
}

// The group from which a workload takes the key `name`, if any has it.
static const config_setting_t *owner_of(const config_setting_t *group,
                                        const config_setting_t *defaults, const char *name,
                                        const char *const *excluded)
{
    for (; *excluded; excluded++)
        if (config_setting_get_member(group, *excluded))
            return group;
    return !defaults || config_setting_get_member(group, name) ? group : defaults;
}

// `texts` has room for one.
static gboolean read_texts(const config_setting_t *group, const WorkloadKey *key, char ***texts,
                           GError **error)
{
    if (key->shape == SHAPE_STRING)
        return setting_string(group, key->name, *texts, error);
    if (key->shape == SHAPE_NUMBER)
        return (**texts = setting_as_text(setting_place(group, key->name), error)) != NULL;
    return setting_strings(group, key->name, texts, error);
}

static gboolean read_key(Workload *workload, const config_setting_t *group, const WorkloadKey *key,
                         GError **error)
{
    const config_setting_t *member = config_setting_get_member(group, key->name);
    if (!member)
        return TRUE;
    if (key->read && config_setting_type(member) != CONFIG_TYPE_STRING)
        return key->read(workload, member, error);
    g_auto(GStrv) texts = g_new0(char *, 2);
    if (!read_texts(group, key, &texts, error))
        return FALSE;
    g_autofree char *joined = g_strjoinv(" ", texts);
    for (char **text = key->shape == SHAPE_WORDS ? (char *[]){joined, NULL} : texts; *text; text++)
        if (!workload_set(workload, key, *text, error))
            return fail_at(error, setting_origin(member));
    return TRUE;
}

static gboolean read_sources(Workload *workload, const config_setting_t *group, GError **error)
{
    g_auto(GStrv) sources = NULL;
    return setting_strings(group, "sources", &sources, error) &&
           (!sources || workload_set_sources(workload, WORDS(sources), error) ||
            fail_at(error, setting_origin(setting_place(group, "sources"))));
}

gboolean workload_read(Workload *workload, const config_setting_t *group,
                       const config_setting_t *defaults, GError **error)
{
    if (!check_keys(group, defaults, error) ||
        !setting_string(group, "name", &workload->name, error))
        return FALSE;
    g_autofree char *typed = workload->name;
    workload->name = g_utf8_make_valid(typed, -1);
    if (!*typed)
        return setting_error(error, group, "a workload needs 'name'");
    const char *const project_keys[] = {"build", "exe", NULL};
    if (!read_sources(workload, owner_of(group, defaults, "sources", project_keys), error))
        return FALSE;
    for (const WorkloadKey *key = workload_keys; key->name; key++)
        if (!read_key(workload, owner_of(group, defaults, key->name, key->excluded), key, error))
            return FALSE;
    if (!workload->sources[0] && !workload->build && !workload->exe)
        return setting_error(error, group, "a workload needs 'sources', or 'build' and 'exe'");
    return workload_check(workload, error) || fail_at(error, setting_origin(group));
}
