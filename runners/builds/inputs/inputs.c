#include "runners/builds/inputs/inputs.h"

#include "matrix/words.h"
#include "runners/builds/inputs/key.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/training_steps.h"
#include "runners/process/folder.h"

#include <string.h>

// Of "bits/types/time_t.h" below the folder that is searched.
enum { DEEPEST_NAME = 4 };

static GHashTable *set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char **sorted(GHashTable *set)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (gpointer word; g_hash_table_iter_next(&each, &word, NULL);)
        g_ptr_array_add(words, g_strdup(word));
    paths_sort(words);
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_steal(words, NULL);
}

// What lies in the build's folder is its own or, in a project's copy, known to its key; but a link
// may lead out of there.
static void add_outside(GHashTable *set, const char *path, const Build *build, const char *real_top)
{
    g_autofree char *real = realpath(path, NULL);
    const gboolean starts_inside = path_within(path, build->folder) || path_within(path, real_top);
    if (real ? !path_within(real, real_top) : !starts_inside)
        g_hash_table_add(set, g_strdup(starts_inside ? real : path));
}

Inputs *inputs_of_build(const Build *build)
{
    g_autoptr(GHashTable) files = set_new();
    g_autoptr(GHashTable) folders = set_new();
    g_autoptr(GHashTable) sought = set_new();
    g_autoptr(GHashTable) seen = set_new();
    g_autofree char *top = realpath(build->folder, NULL);
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    // What BOLT read is its base, which the manifest watches.
    for (guint i = 0; top && !build->recipe->bolt && i < calls->len; i++) {
        g_autoptr(Reads) reads = reads_of_call(calls->pdata[i]);
        for (guint j = 0; j < reads->files->len; j++) {
            const char *path = reads->files->pdata[j];
            if (!g_hash_table_add(seen, g_strdup(path)))
                continue;
            g_autofree char *folder = g_path_get_dirname(path);
            add_outside(files, path, build, top);
            add_outside(folders, folder, build, top);
            g_hash_table_add(sought, g_path_get_basename(path));
        }
        for (guint j = 0; j < reads->folders->len; j++)
            add_outside(folders, reads->folders->pdata[j], build, top);
        for (guint j = 0; j < reads->sought->len; j++)
            g_hash_table_add(sought, g_strdup(reads->sought->pdata[j]));
    }
    for (const char *const *folder = toolchain_search_folders(build->toolchain); *folder; folder++)
        g_hash_table_add(folders, g_strdup(*folder));
    g_autoptr(GPtrArray) named = reads_named_files(WORDS(build->recipe->environment), "/");
    for (guint i = 0; i < named->len; i++)
        g_hash_table_add(files, g_strdup(named->pdata[i]));
    Inputs *inputs = g_new0(Inputs, 1);
    *inputs = (Inputs){sorted(files), sorted(folders), sorted(sought)};
    return inputs;
}

void inputs_free(Inputs *inputs)
{
    g_strfreev(inputs->files);
    g_strfreev(inputs->folders);
    g_strfreev(inputs->sought);
    g_free(inputs);
}

// One name for the files that can stand in for each other: libv.a and libv.so, v.h and v.h.gch.
static char *rival_name(const char *name)
{
    static const char *const endings[][2] = {{".so", ".a"}, {".gch", ""}, {".pch", ""}};
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(name, endings[i][0]))
            return g_strdup_printf("%.*s%s", (int)(strlen(name) - strlen(endings[i][0])), name,
                                   endings[i][1]);
    return g_strdup(name);
}

typedef struct {
    Digests *digests;
    GHashTable *names, *subfolders, *found;
    GHashTable *depths; // from a folder to how far down from it the search has gone, plus one
} RivalSearch;

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static void find_rivals(const RivalSearch *search, const char *folder, guint depth)
{
    if (GPOINTER_TO_UINT(g_hash_table_lookup(search->depths, folder)) > depth)
        return;
    g_hash_table_insert(search->depths, g_strdup(folder), GUINT_TO_POINTER(depth + 1));
    for (const char *const *entry = digests_listing(search->digests, folder); *entry; entry++) {
        g_autofree char *name = rival_name(*entry);
        const gboolean is_rival = g_hash_table_contains(search->names, name);
        const gboolean leads_on = depth && g_hash_table_contains(search->subfolders, *entry);
        g_autofree char *path =
            is_rival || leads_on ? g_build_filename(folder, *entry, NULL) : NULL;
        if (is_rival && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_hash_table_add(search->found, g_strdup(path));
        if (leads_on)
            find_rivals(search, path, depth - 1);
    }
}

// An input was sought by what is left of its path below some folder that is searched.
static void note_subfolders(GHashTable *subfolders, GHashTable *searched, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    for (char *slash; passed->len < DEEPEST_NAME && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_ptr_array_add(passed, slash + 1);
        for (guint i = 0; g_hash_table_contains(searched, folder) && i < passed->len; i++)
            g_hash_table_add(subfolders, g_strdup(passed->pdata[i]));
    }
}

char **inputs_with_rivals(const Inputs *inputs, Digests *digests)
{
    g_autoptr(GHashTable) names = set_new();
    g_autoptr(GHashTable) subfolders = set_new();
    g_autoptr(GHashTable) found = set_new();
    g_autoptr(GHashTable) depths = set_new();
    g_autoptr(GHashTable) searched = set_new();
    for (char **folder = inputs->folders; *folder; folder++)
        g_hash_table_add(searched, g_canonicalize_filename(*folder, "/"));
    for (char **name = inputs->sought; *name; name++)
        g_hash_table_add(names, rival_name(*name));
    for (char **file = inputs->files; *file; file++) {
        g_autofree char *plain = g_canonicalize_filename(*file, "/");
        note_subfolders(subfolders, searched, plain);
        g_hash_table_add(found, g_strdup(*file));
    }
    const RivalSearch search = {digests, names, subfolders, found, depths};
    for (char **folder = inputs->folders; *folder; folder++)
        find_rivals(&search, *folder, DEEPEST_NAME);
    return sorted(found);
}

// Of a project only those count that the build read: a log may well grow in its folder.
static char *find_changed_own_file(const Build *build, gint64 began_us)
{
    g_autofree char *tree = build_tree(build);
    g_autoptr(GPtrArray) files =
        tree ? tree_files(build_project(build)) : g_ptr_array_new_with_free_func(g_free);
    paths_extend(files, sources_files(build));
    for (guint i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        const gboolean is_new = !digests_knows(build->cache->digests, path);
        if (!is_new && !digests_changed(build->cache->digests, path, began_us))
            continue;
        if (!tree || tree_was_read(tree, path_within(path, build_project(build)), !is_new))
            return g_strdup(path);
    }
    return NULL;
}

char *inputs_find_changed(const Inputs *inputs, const Build *build, gint64 began_us)
{
    g_autoptr(GPtrArray) files = key_named_files(build->recipe);
    for (char **file = inputs->files; *file; file++)
        g_ptr_array_add(files, g_strdup(*file));
    g_auto(GStrv) training = training_texts(build->recipe->workload, build->recipe->level_env);
    if (recipe_trains(build->recipe) && !build->recipe->workload->build)
        g_ptr_array_extend_and_steal(
            files, folder_command_inputs(WORDS(training), build->recipe->workload->dir));
    for (guint i = 0; i < files->len; i++)
        if (digests_changed(build->cache->digests, files->pdata[i], began_us))
            return g_strdup(files->pdata[i]);
    // BOLT starts from the tree of its base, and not from the user's.
    return build_compiled(build) == build ? find_changed_own_file(build, began_us) : NULL;
}
