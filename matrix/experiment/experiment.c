#include "matrix/experiment/experiment.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"

#include <string.h>

Experiment *experiment_new(const char *name)
{
    Experiment *experiment = g_new0(Experiment, 1);
    experiment->name = g_utf8_make_valid(name, -1);
    experiment->common = level_new("");
    experiment->common->compiler = g_strdupv((char *[]){"cc", NULL});
    experiment->workloads = g_ptr_array_new_with_free_func((GDestroyNotify)workload_free);
    experiment->grid = grid_new();
    experiment->recipes = g_ptr_array_new();
    measure_init(&experiment->measure);
    return experiment;
}

void experiment_free(Experiment *experiment)
{
    g_free(experiment->name);
    g_free(experiment->title);
    level_free(experiment->common);
    g_ptr_array_unref(experiment->workloads);
    grid_free(experiment->grid);
    g_ptr_array_unref(experiment->recipes);
    measure_clear(&experiment->measure);
    g_free(experiment);
}

gboolean experiment_choose(Experiment *experiment, const char *const *names, GError **error)
{
    if (!names)
        return TRUE;
    g_auto(GStrv) known = NULL;
    pointers_for_each (const Workload, workload, experiment->workloads)
        words_append(&known, workload->name);
    g_autofree char *list = g_strjoinv("', '", known);
    for (const char *const *name = names; *name; name++)
        if (!g_strv_contains(WORDS(known), *name))
            return fail_input(error, "there is no workload '%s'; choose from '%s'", *name, list);
    experiment->suite_size = MAX(experiment->suite_size, experiment->workloads->len);
    experiment->is_part = TRUE;
    pointers_for_each_back (const Workload, workload, experiment->workloads)
        if (!g_strv_contains(names, workload->name))
            g_ptr_array_remove_index(experiment->workloads, workload_index);
    return TRUE;
}

static gboolean set_prebuilt(Level *level, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) || strchr(path, '/'))
        level->prebuilt = g_canonicalize_filename(path, NULL);
    else
        level->prebuilt = g_find_program_in_path(path);
    if (!level->prebuilt || !g_file_test(level->prebuilt, G_FILE_TEST_EXISTS))
        return fail_input(error, "there is no program '%s'%s", path,
                          strchr(path, ' ') ? "; arguments go in --run '{exe} ...'" : "");
    return (g_file_test(level->prebuilt, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(level->prebuilt, G_FILE_TEST_IS_EXECUTABLE)) ||
           fail_input(error, "'%s' is not an executable file", path);
}

Experiment *experiment_from_variants(const char *const *variants, const char *const *sources,
                                     GError **error)
{
    g_autoptr(Experiment) experiment = experiment_new("compare");
    Axis *axis = axis_new("variant");
    g_ptr_array_add(experiment->grid->axes, axis);
    for (; *variants; variants++) {
        Level *level = axis_add_level(axis, *variants);
        if (sources ? !level_set_command(level, *variants, error)
                    : !set_prebuilt(level, *variants, error))
            return NULL;
    }
    if (!axis_check_twins(axis, error) || !grid_fill(experiment->grid, NULL, NULL, error))
        return NULL;

    g_autofree char *here = g_get_current_dir();
    g_autofree char *name = g_path_get_basename(here);
    Workload *workload = workload_new(name, here);
    g_ptr_array_add(experiment->workloads, workload);
    if (sources && *sources && !workload_set_sources(workload, sources, error))
        return NULL;
    return g_steal_pointer(&experiment);
}
