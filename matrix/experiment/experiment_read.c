// The experiment file, key by key.
#include "matrix/experiment/experiment.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/run.h"
#include "matrix/experiment/selector.h"
#include "matrix/experiment/setting.h"
#include "matrix/experiment/workload_keys.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

// Spelled as for GCC, or as a user of Clang would; each compiler family translates.
static const struct {
    const char *axis, *level, *flags;
} built_in[] = {
    {"lto", "off", ""},
    {"lto", "on", "-flto"},
    {"lto", "thin", "-flto=thin"},
    {"pgo", "off", ""},
    {"pgo", "on", "-fprofile-use"},
    {"pgo", "partial", "-fprofile-use -fprofile-partial-training"},
    {"pgo", "cs", "-fcs-profile-use"},
    {"pgo", "sample", "-fprofile-sample-use"},
    {"bolt", "off", ""},
    {"bolt", "on", "--bolt"},
    {"linker", "bfd", "-fuse-ld=bfd"},
    {"linker", "gold", "-fuse-ld=gold"},
    {"linker", "lld", "-fuse-ld=lld"},
    {"linker", "mold", "-fuse-ld=mold"},
    {"aliasing", "strict", "-fstrict-aliasing"},
    {"aliasing", "relaxed", "-fno-strict-aliasing"},
};

static gboolean set_flags(Level *level, const char *text, GError **error)
{
    g_strfreev(level->flags);
    level->flags = words_split(text, error);
    return level->flags && flags_check(WORDS(level->flags), error);
}

static gboolean refuse_bare_word(const Axis *axis, const Level *level, GError **error)
{
    static const char *const axes[] = {"compiler", "lto",      "pgo",      "bolt",
                                       "linker",   "aliasing", "revision", NULL};
    const char *nearest = word_nearest(axis->name, axes);
    if (nearest)
        return fail_input(error, "unknown axis '%s'; did you mean '%s'?", axis->name, nearest);
    return fail_input(error,
                      "level '%s' of axis '%s' is not a flag; to name a level, write "
                      "( { name = \"%s\"; flags = \"...\"; }, ... )",
                      level->name, axis->name, level->name);
}

// Gives a level that is only a name its meaning.
static gboolean interpret_name(const Axis *axis, Level *level, GError **error)
{
    if (strcmp(axis->name, "compiler") == 0)
        return level_set_command(level, level->name, error);

    // These names were free for users' own axes, whose levels are flags, in the first release.
    const gboolean is_users_own =
        g_strv_contains((const char *[]){"bolt", "linker", "revision", NULL}, axis->name) &&
        pattern_matches("(?-m)^[\\s'\"]*([-@](?!$|[{~^])|$)", level->name);
    if (strcmp(axis->name, "revision") == 0 && !is_users_own) {
        level->revision = g_strdup(level->name);
        return TRUE;
    }

    const char *known[G_N_ELEMENTS(built_in) + 1] = {NULL};
    gsize count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(built_in); i++) {
        if (strcmp(built_in[i].axis, axis->name) != 0)
            continue;
        if (strcmp(built_in[i].level, level->name) == 0) {
            level->checks_linker = strcmp(axis->name, "linker") == 0;
            return set_flags(level, built_in[i].flags, error);
        }
        known[count++] = built_in[i].level;
    }
    if (count && !is_users_own) {
        g_autofree char *advice = word_suggest(level->name, known);
        return fail_input(error, "axis '%s' has no level '%s'; %s", axis->name, level->name,
                          advice);
    }
    if (!set_flags(level, level->name, error))
        return FALSE;
    return !level->flags[0] || strchr("-@", level->flags[0][0]) ||
           refuse_bare_word(axis, level, error);
}

static gboolean read_named_level(Axis *axis, const config_setting_t *group, GError **error)
{
    static const char *const keys[] = {"name", "flags", "compiler", "env", "options", NULL};
    g_autofree char *name = NULL;
    g_autofree char *compiler = NULL;
    g_auto(GStrv) flags = NULL;
    g_auto(GStrv) env = NULL;
    g_auto(GStrv) options = NULL;
    if (!setting_check_group(group, "a level", keys, error) ||
        !setting_string(group, "name", &name, error) ||
        !setting_string(group, "compiler", &compiler, error) ||
        !setting_strings(group, "env", &env, error) ||
        !setting_words(group, "options", &options, error) ||
        !setting_words(group, "flags", &flags, error))
        return FALSE;
    if (!name || (!flags && !compiler && !env && !options))
        return setting_error(
            error, group, "a level needs 'name' and 'flags' (\"\" for none), 'options' or 'env'");
    for (char **setting = env; setting && *setting; setting++)
        if (!run_check_setting(*setting, error))
            return fail_at(error, setting_origin(setting_place(group, "env")));

    Level *level = axis_add_level(axis, name);
    level->origin = g_strdup(setting_origin(group));
    level->env = g_steal_pointer(&env);
    level->options = g_steal_pointer(&options);
    if (!compiler && strcmp(axis->name, "compiler") == 0)
        compiler = g_strdup(name);
    g_autofree char *flag_text = flags ? words_join(WORDS(flags)) : g_strdup("");
    g_autofree char *command = compiler ? g_strjoin(" ", compiler, flag_text, NULL) : NULL;
    if (command ? !level_set_command(level, command, error) : !set_flags(level, flag_text, error))
        return fail_at(error, level->origin);
    return TRUE;
}

static gboolean read_level(Axis *axis, const config_setting_t *setting, GError **error)
{
    if (config_setting_is_group(setting))
        return read_named_level(axis, setting, error);
    const char *name = config_setting_get_string(setting);
    if (config_setting_type(setting) == CONFIG_TYPE_BOOL)
        name = config_setting_get_bool(setting) ? "on" : "off";
    if (!name)
        return setting_error(error, setting,
                             "the levels of axis '%s' must be strings, as in [\"off\", \"on\"]",
                             axis->name);
    Level *level =
        axis_add_level(axis, strcmp(axis->name, "revision") == 0 ? name : axis_plain_level(name));
    level->origin = g_strdup(setting_origin(setting));
    return interpret_name(axis, level, error) || fail_at(error, level->origin);
}

static gboolean read_axis(Grid *grid, const config_setting_t *setting, GError **error)
{
    Axis *axis = axis_new(config_setting_name(setting));
    g_ptr_array_add(grid->axes, axis);
    g_autoptr(GPtrArray) levels = setting_items(setting);
    pointers_for_each (const config_setting_t, level, levels)
        if (!read_level(axis, level, error))
            return FALSE;
    return levels->len ? axis_check_twins(axis, error)
                       : setting_error(error, setting, "axis '%s' has no levels", axis->name);
}

static gboolean read_common(Experiment *experiment, const config_setting_t *root, GError **error)
{
    g_autofree char *compiler = g_strdup("cc");
    g_auto(GStrv) flags = g_new0(char *, 1);
    if (!setting_string(root, "title", &experiment->title, error) ||
        !setting_string(root, "compiler", &compiler, error) ||
        !setting_words(root, "flags", &flags, error))
        return FALSE;
    if (!flags_check(WORDS(flags), error))
        return fail_at(error, setting_origin(setting_place(root, "flags")));

    Level *common = experiment->common;
    common->origin = g_strdup(setting_origin(setting_place(root, "compiler")));
    if (!level_set_command(common, compiler, error))
        return fail_at(error, common->origin);
    words_extend(&common->flags, WORDS(flags));
    return TRUE;
}

// "off" adds no flag, so it would quietly be "on" beside a common flag that turns it on.
static gboolean check_not_preempted(char **flags, const Axis *axis, GError **error)
{
    const gboolean is_lto = strcmp(axis->name, "lto") == 0;
    if (!is_lto && strcmp(axis->name, "pgo") != 0)
        return TRUE;
    const char *flag = is_lto ? "-flto" : "-fprofile-use";
    for (char **word = flags; *word; word++)
        if (g_str_has_prefix(*word, flag) && strchr("=", (*word)[strlen(flag)]))
            return fail_input(error, "'flags' has %s, which leaves axis '%s' nothing to decide",
                              *word, axis->name);
    return TRUE;
}

// Options that went nowhere would make two cells look alike.
static gboolean check_takes_options(const Workload *workload, const Axis *axis, GError **error)
{
    const gboolean takes =
        workload->build && pattern_matches("(?<!\\$)\\{options\\}", workload->build);
    pointers_for_each (const Level, level, axis->levels) {
        if (!level->options)
            continue;
        if (workload_mentions(workload, "{options}"))
            return fail_input(error, "only 'build' can have {options}; a level's 'env' reaches "
                                     "the other commands");
        if (!takes)
            return fail_input(error, "level '%s' of axis '%s' has 'options', but workload '%s' %s",
                              level->name, axis->name, workload->name,
                              workload->build ? "has no {options} in its 'build' to take them"
                                              : "has no 'build'; a compiler's options are 'flags'");
    }
    return TRUE;
}

static gboolean read_workloads(Experiment *experiment, const config_setting_t *root,
                               const char *folder, GError **error)
{
    const config_setting_t *list = config_setting_get_member(root, "workloads");
    if (!list || setting_count(list) == 0)
        return setting_error(error, setting_place(root, "workloads"),
                             "an experiment needs workloads = ( { name = \"...\"; sources = "
                             "[\"*.c\"]; } );");
    const config_setting_t *defaults = config_setting_get_member(root, "defaults");
    g_autoptr(GPtrArray) groups = setting_items(list);
    for (guint i = 0; i < groups->len; i++) {
        const config_setting_t *group = groups->pdata[i];
        Workload *workload = workload_new(groups->len == 1 ? experiment->name : "", folder);
        g_ptr_array_add(experiment->workloads, workload);
        if (!workload_read(workload, group, defaults, error))
            return FALSE;
        pointers_for_each (const Axis, axis, experiment->grid->axes) {
            if (!check_not_preempted(workload->flags, axis, error))
                return fail_at(error, setting_origin(setting_place(group, "flags")));
            if (!check_takes_options(workload, axis, error))
                return fail_at(error, setting_origin(setting_place(group, "build")));
        }
        for (guint j = 0; j < i; j++)
            if (strcmp(((Workload *)experiment->workloads->pdata[j])->name, workload->name) == 0)
                return setting_error(error, group, "two workloads are called '%s'", workload->name);
    }
    return TRUE;
}

static gboolean read_axes(Experiment *experiment, const config_setting_t *root, GError **error)
{
    const config_setting_t *axes = config_setting_get_member(root, "axes");
    if (axes && !setting_check_group(axes, "'axes'", NULL, error))
        return FALSE;
    if (!axes || setting_count(axes) == 0)
        return setting_error(
            error, setting_place(root, "axes"),
            "there is nothing to compare; add axes = { lto = [\"off\", \"on\"]; };");
    for (guint i = 0; i < setting_count(axes); i++) {
        const config_setting_t *setting = config_setting_get_elem(axes, i);
        if (!read_axis(experiment->grid, setting, error))
            return FALSE;
        if (!check_not_preempted(experiment->common->flags, grid_axis(experiment->grid, i), error))
            return fail_at(error, setting_origin(setting));
    }
    return TRUE;
}

static GPtrArray *parse_selectors(const Grid *grid, const char *const *texts, const char *origin,
                                  GError **error)
{
    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func(g_free);
    for (; texts && *texts; texts++) {
        int *selector = selector_parse(grid, *texts, error);
        if (!selector) {
            fail_at(error, origin);
            return NULL;
        }
        g_ptr_array_add(selectors, selector);
    }
    return g_steal_pointer(&selectors);
}

// When --only or `exclude` removes the baseline, the cell most like it stands in.
static guint nearest_cell(const Grid *grid, const int *levels)
{
    guint nearest = 0, fewest = G_MAXUINT;
    for (guint cell = 0; cell < grid->cells->len; cell++) {
        guint differences = 0;
        for (guint axis = 0; axis < grid->axes->len; axis++)
            differences += grid_cell(grid, cell)->levels[axis] != levels[axis];
        if (differences < fewest) {
            fewest = differences;
            nearest = cell;
        }
    }
    return nearest;
}

static gboolean read_baseline(Grid *grid, const config_setting_t *root, const GPtrArray *exclude,
                              GError **error)
{
    g_autofree char *text = NULL;
    if (!setting_string(root, "baseline", &text, error))
        return FALSE;
    const config_setting_t *place = setting_place(root, "baseline");
    g_autofree int *levels =
        text ? selector_parse(grid, text, error) : g_new0(int, grid->axes->len);
    if (!levels)
        return fail_at(error, setting_origin(place));
    for (guint axis = 0; axis < grid->axes->len; axis++)
        levels[axis] = MAX(levels[axis], 0);
    for (guint i = 0; text && i < exclude->len; i++)
        if (grid_matches(grid, exclude->pdata[i], levels)) {
            g_autofree char *id = grid_format(grid, levels);
            return setting_error(error, place, "the baseline %s is removed by 'exclude'", id);
        }
    grid->baseline = nearest_cell(grid, levels);
    return TRUE;
}

static gboolean read_cells(Grid *grid, const config_setting_t *root, const char *const *only_texts,
                           GError **error)
{
    g_auto(GStrv) exclude_texts = NULL;
    if (!setting_strings(root, "exclude", &exclude_texts, error))
        return FALSE;
    const char *origin = setting_origin(setting_place(root, exclude_texts ? "exclude" : "axes"));
    g_autoptr(GPtrArray) exclude = parse_selectors(grid, WORDS(exclude_texts), origin, error);
    g_autoptr(GPtrArray) only = exclude ? parse_selectors(grid, only_texts, "--only", error) : NULL;
    if (!only)
        return FALSE;
    if (!grid_fill(grid, exclude, only, error))
        return fail_at(error, origin);
    return read_baseline(grid, root, exclude, error);
}

static gboolean read_measure(Measure *measure, const config_setting_t *root, GError **error)
{
    const config_setting_t *group = config_setting_get_member(root, "measure");
    if (!group)
        return TRUE;
    if (!setting_check_group(group, "'measure'", measure_keys, error))
        return FALSE;
    for (guint i = 0; i < setting_count(group); i++) {
        const config_setting_t *member = config_setting_get_elem(group, i);
        g_autofree char *text = setting_as_text(member, error);
        if (!text ||
            !measure_set(measure, config_setting_name(member), text, setting_origin(member), error))
            return FALSE;
    }
    return TRUE;
}

Experiment *experiment_read(const char *path, const char *const *only, GError **error)
{
    static const char *const keys[] = {"title",   "compiler", "flags",   "workloads", "axes",
                                       "exclude", "baseline", "measure", "defaults",  NULL};
    g_autoptr(SettingFile) file = setting_file_read(path, error);
    if (!file)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *name = g_path_get_basename(absolute);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';

    g_autoptr(Experiment) experiment = experiment_new(name);
    const config_setting_t *root = config_root_setting(&file->config);
    if (!setting_check_group(root, "the experiment", keys, error) ||
        !read_common(experiment, root, error) || !read_axes(experiment, root, error) ||
        !read_workloads(experiment, root, folder, error) ||
        !read_cells(experiment->grid, root, only, error) ||
        !read_measure(&experiment->measure, root, error))
        return NULL;
    return g_steal_pointer(&experiment);
}
