#include "runners/builds/inputs/manifest.h"

#include "matrix/words.h"
#include "runners/builds/inputs/inputs.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/revision.h"
#include "runners/process/folder.h"

#include <string.h>

#define MANIFEST_NAME "manifest"
// Compile seconds; the Inputs; the paths that are watched, and their digests.
#define MANIFEST_TYPE "(daayaayaayaayaay)"
#define MANIFEST_FORMAT "(d^aay^aay^aay^aay^aay)"
// Stands among the paths if the build asked git anything. Only then does a new commit or tag
// matter.
#define GIT_ENTRY "what git answers"

// A relative path is one of the build's own files, which may have been made anew.
static char *digest_entry(const Build *build, const char *path)
{
    if (g_str_equal(path, GIT_ENTRY))
        return g_strdup(sources_git_state(build));
    if (g_path_is_absolute(path))
        return g_strdup(digests_of(build->cache->digests, path));
    g_autofree char *own = build_path(build, path);
    return digest_file(own);
}

static char *find_difference(const Build *build, const Inputs *inputs, char *const *paths,
                             char *const *digests)
{
    g_autoptr(GHashTable) watched = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; paths[i] && digests[i]; i++) {
        g_autofree char *digest = digest_entry(build, paths[i]);
        if (strcmp(digest, digests[i]) != 0)
            return g_strconcat(paths[i], " has changed", NULL);
        g_hash_table_add(watched, paths[i]);
    }
    g_auto(GStrv) rivals = inputs_with_rivals(inputs, build->cache->digests);
    for (char **rival = rivals; *rival; rival++)
        if (!g_hash_table_contains(watched, *rival))
            return g_strconcat(*rival, " is new, and could be found first", NULL);
    return *paths ? NULL : g_strdup("its manifest is damaged");
}

gboolean manifest_holds(Build *build)
{
    g_autofree char *path = build_path(build, MANIFEST_NAME);
    g_autofree char *name = recipe_describe(build->recipe);
    g_autoptr(GVariant) manifest = file_read_variant(path, MANIFEST_TYPE);
    if (!manifest) {
        g_debug("building %s: no finished build has its compiler, flags, environment and sources",
                name);
        return FALSE;
    }
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    g_auto(GStrv) paths = NULL;
    g_auto(GStrv) digests = NULL;
    g_variant_get(manifest, MANIFEST_FORMAT, &build->compile_seconds, &inputs->files,
                  &inputs->folders, &inputs->sought, &paths, &digests);
    g_autofree char *difference = find_difference(build, inputs, paths, digests);
    if (difference)
        g_debug("building %s again: %s", name, difference);
    else
        g_debug("reusing %s: its %u inputs are as they were", name, g_strv_length(inputs->files));
    return !difference;
}

static void add_own(char ***paths, const Build *build, const char *path)
{
    if (path_within(path, build->folder))
        words_append(paths, path_within(path, build->folder));
}

static gboolean write_manifest(const Build *build, const Inputs *inputs, GError **error)
{
    g_auto(GStrv) paths = inputs_with_rivals(inputs, build->cache->digests);
    add_own(&paths, build, build->exe);
    g_autofree char *of_base =
        build->base ? g_strconcat("../", build_name(build->base), "/" MANIFEST_NAME, NULL) : NULL;
    if (of_base)
        words_append(&paths, of_base);
    for (char **object = build->objects; object && *object; object++)
        add_own(&paths, build, *object);
    g_autofree char *tree = build_tree(build);
    if (!build->recipe->bolt && tree_used_git(sources_entries(build), tree))
        words_append(&paths, GIT_ENTRY);
    g_autoptr(GPtrArray) made = products_made(build);
    for (guint i = 0; i < made->len; i++)
        if (products_is_binary(made->pdata[i]))
            add_own(&paths, build, made->pdata[i]);
    g_auto(GStrv) digests = g_new0(char *, g_strv_length(paths) + 1);
    for (guint i = 0; paths[i]; i++)
        digests[i] = digest_entry(build, paths[i]);
    g_autofree char *path = build_path(build, MANIFEST_NAME);
    return file_write_variant(path,
                              g_variant_new(MANIFEST_FORMAT, build->compile_seconds, inputs->files,
                                            inputs->folders, inputs->sought, paths, digests),
                              error);
}

gboolean manifest_conclude(Build *build, gint64 began_us, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_of_build(build);
    g_autofree char *changed = inputs_find_changed(inputs, build, began_us);
    if (changed) {
        build->disturbed = TRUE;
        build_fail(build, STATUS_BUILD_FAILED,
                   g_strconcat(changed, " changed during the build", NULL));
    }
    if (build->status == STATUS_PENDING)
        build_fail_if(build, STATUS_BUILD_FAILED, "",
                      revision_find_stray(build, WORDS(inputs->files)));
    return build->status != STATUS_PENDING || write_manifest(build, inputs, error);
}
