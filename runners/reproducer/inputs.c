#include "runners/reproducer/inputs.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/builds/inputs/key.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/project/tree.h"
#include "runners/process/folder.h"

#include <string.h>

static gboolean copy_below(const GPtrArray *files, const char *top, const char *folder,
                           GError **error)
{
    g_autofree char *prefix = g_build_filename(top, "/", NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *copy = g_str_has_prefix(file, prefix)
                                    ? g_build_filename(folder, "input", file + strlen(prefix), NULL)
                                    : NULL;
        if (copy && !file_copy(file, copy, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_named(const char *folder, const Build *build, GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_autoptr(GPtrArray) inputs =
        chores_named_files(workload, build->recipe->level_env, WORDS(workload->train));
    g_autoptr(GPtrArray) linked = key_named_files(build->recipe);
    g_autoptr(GPtrArray) calls = workload->build ? NULL : calls_of_build(build);
    g_autoptr(Reads) reads = calls ? reads_of_call(calls->pdata[calls->len - 1]) : NULL;
    for (guint i = 0; reads && i < reads->linked->len; i++)
        if (!path_within(reads->linked->pdata[i], build_compiled(build)->folder))
            g_ptr_array_add(linked, g_canonicalize_filename(reads->linked->pdata[i], NULL));
    return copy_below(inputs, workload->dir, folder, error) &&
           copy_below(linked, workload->root, folder, error);
}

static gboolean copy_project(const char *folder, const char *name, const Build *build,
                             GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *tree = g_build_filename(folder, name, NULL);
    return !workload->build || tree_copy(build_project(build), workload->exe, tree, error);
}

gboolean inputs_copy(const char *folder, const Build *base, const Build *cell, GError **error)
{
    return copy_named(folder, base, error) && copy_named(folder, cell, error) &&
           copy_project(folder, "project", cell, error) &&
           (!recipes_differ_in_revision(base->recipe, cell->recipe) ||
            copy_project(folder, BASE_PROJECT, base, error));
}

// Not the distribution's, nor one that the compiler brings and finds by itself.
static gboolean is_users_library(const char *path, const Call *link, const Reads *reads)
{
    if (!globs_match("*.a *.so *.so.* *.o", path) || globs_match("/lib* /usr/lib*", path))
        return FALSE;
    g_autoptr(GPtrArray) places = reads_named_files(WORDS(link->argv), link->folder);
    paths_extend(places, reads->folders);
    g_autofree char *parent = g_path_get_dirname(path);
    gboolean found = g_str_equal(parent, "/usr/local/lib");
    for (guint i = 0; i < places->len && !found; i++) {
        g_autofree char *place = g_canonicalize_filename(places->pdata[i], NULL);
        found = g_str_equal(place, path) || g_str_equal(place, parent);
    }
    return found;
}

// A thin archive works only beside its members, where input/ has it.
static GPtrArray *find_libraries(const Build *build)
{
    const char *root = build->recipe->workload->root;
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        g_autoptr(Reads) reads = call_links(call) ? reads_of_call(call) : NULL;
        for (guint j = 0; reads && j < reads->linked->len; j++) {
            const char *typed = reads->linked->pdata[j];
            g_autofree char *path = g_canonicalize_filename(typed, NULL);
            if (!path_within(path, build_compiled(build)->folder) &&
                is_users_library(path, call, reads) &&
                !(path_within(path, root) && file_starts_with(path, "!<thin>")))
                g_ptr_array_add(libraries, g_steal_pointer(&path));
        }
    }
    return libraries;
}

// A shared library is linked as libv.so and loaded as libv.so.1.
static gboolean copy_library(const char *path, const char *into, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *versions = pattern_replace("(?<=\\.so)[.\\d]*$", name, ".");
    g_autoptr(GDir) dir = g_dir_open(parent, 0, error);
    for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
        g_autofree char *from = g_build_filename(parent, entry, NULL);
        g_autofree char *to = g_build_filename(into, entry, NULL);
        const gboolean is_version = strstr(name, ".so") && g_str_has_prefix(entry, versions);
        if ((is_version || g_str_equal(entry, name)) && !file_copy(from, to, error))
            return FALSE;
    }
    return dir != NULL;
}

static void point_to_copy(char **words, const char *root, const char *library, const char *copies)
{
    for (char **word = words; word && *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, root);
        if (!g_str_equal(path, library))
            continue;
        g_free(*word);
        *word = g_build_filename(copies, strrchr(library, '/'), NULL);
    }
}

gboolean inputs_carry_libraries(const char *folder, const char *copies, const Build *build,
                                Recipe *recipe, char **libs, GError **error)
{
    const char *root = build->recipe->workload->root;
    g_autofree char *into = g_build_filename(folder, copies, NULL);
    g_autofree char *in_script = g_build_filename(SCRIPT_BUILD_FOLDER, "..", copies, NULL);
    g_autoptr(GPtrArray) libraries = find_libraries(build);
    for (guint i = 0; i < libraries->len; i++) {
        if (!copy_library(libraries->pdata[i], into, error))
            return FALSE;
        point_to_copy(recipe->flags, root, libraries->pdata[i], in_script);
        point_to_copy(recipe->link_flags, root, libraries->pdata[i], in_script);
        point_to_copy(libs, root, libraries->pdata[i], in_script);
    }
    g_autofree char *search = g_strconcat("-L", in_script, NULL);
    g_autofree char *load = g_strconcat("-Wl,-rpath,", in_script, NULL);
    if (libraries->len)
        recipe_add_link_flags(recipe, (const char *[]){search, load, NULL});
    return TRUE;
}
