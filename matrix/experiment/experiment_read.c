// The experiment file, key by key.
#include "matrix/experiment/experiment.h"

#include "matrix/error.h"
#include "matrix/experiment/axis_read.h"
#include "matrix/experiment/selector.h"
#include "matrix/experiment/workload_read.h"
#include "matrix/words.h"

#include <string.h>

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
    g_auto(GStrv) all = words_concat(WORDS(common->flags), WORDS(flags));
    g_strfreev(common->flags);
    common->flags = g_steal_pointer(&all);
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

static gboolean read_workloads(Experiment *experiment, const config_setting_t *root,
                               const char *folder, GError **error)
{
    const config_setting_t *list = config_setting_get_member(root, "workloads");
    if (!list || setting_count(list) == 0)
        return setting_error(error, setting_place(root, "workloads"),
                             "an experiment needs workloads = ( { name = \"...\"; sources = "
                             "[\"*.c\"]; } );");
    const config_setting_t *defaults = config_setting_get_member(root, "defaults");
    const gboolean lone = config_setting_is_group(list);
    const guint count = lone ? 1 : setting_count(list);
    for (guint i = 0; i < count; i++) {
        const config_setting_t *group = lone ? list : config_setting_get_elem(list, i);
        Workload *workload =
            workload_read(group, defaults, count == 1 ? experiment->name : NULL, folder, error);
        if (!workload)
            return FALSE;
        g_ptr_array_add(experiment->workloads, workload);
        for (guint axis = 0; axis < experiment->grid->axes->len; axis++)
            if (!check_not_preempted(workload->flags, grid_axis(experiment->grid, axis), error))
                return fail_at(error, setting_origin(setting_place(group, "flags")));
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
        Axis *axis = axis_read(setting, error);
        if (!axis)
            return FALSE;
        g_ptr_array_add(experiment->grid->axes, axis);
        if (!check_not_preempted(experiment->common->flags, axis, error))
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
