#include "runners/builds/inputs/manifest.h"

#include "matrix/each.h"
#include "matrix/experiment/run.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/linker.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/revision.h"
#include "runners/builds/training_steps.h"
#include "runners/process/folder.h"

#include <string.h>

#define MANIFEST_NAME "manifest"
// Compile seconds; the Inputs; the paths that are watched, and their digests.
#define MANIFEST_TYPE "(daayaayaayaayaay)"
#define MANIFEST_FORMAT "(d^aay^aay^aay^aay^aay)"
// Stands among the paths if the build asked git anything. Only then does a new commit or tag
// matter.
#define GIT_ENTRY "what git answers"

// Of "bits/types/time_t.h" below the folder that is searched.
enum { DEEPEST_NAME = 4 };

// Raised when a build folder of an earlier release would lack something.
enum { CACHE_LAYOUT = 2 };

GPtrArray *key_named_files(const Recipe *recipe)
{
    g_auto(GStrv) words = words_concat(WORDS(recipe->flags), WORDS(recipe->link_flags));
    words_extend(&words, WORDS(recipe->workload->libs));
    GPtrArray *files = reads_named_files(WORDS(words), recipe->workload->root);
    if (recipe->pgo != PGO_OFF && recipe->profile)
        g_ptr_array_extend_and_steal(files, folder_list_files(recipe->profile));
    return files;
}

char *key_of_build(const Build *build)
{
    const Recipe *recipe = build->recipe;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *modes = g_strdup_printf(
        "%s %d %d %d %d %d %d %d %d %d %d %d %d", OPTMATRIX_VERSION, CACHE_LAYOUT, recipe->pgo,
        recipe->partial, recipe->front_end, recipe->debug_info, recipe->inquiry, recipe->links,
        recipe->runs, recipe->profile_subset != NULL, recipe->bolt, recipe->keeps_relocations,
        linker_chosen(recipe) != NULL);
    checksum_add(sum, modes);
    checksum_add_words(sum, WORDS(recipe->profile_subset));
    checksum_add(sum, build->toolchain->identity);
    checksum_add(sum, recipe_uses_native(recipe) ? toolchain_native(build->toolchain) : NULL);
    checksum_add(sum, recipe->workload->root);
    checksum_add_words(sum, WORDS(recipe->flags));
    checksum_add_words(sum, WORDS(recipe->link_flags));
    checksum_add_words(sum, WORDS(recipe->workload->libs));
    checksum_add_words(sum, WORDS(recipe->environment));
    checksum_add_words(sum, WORDS(recipe->variable_digests));
    checksum_add(sum, recipe_trains(recipe) ? sources_training_digest(build) : NULL);
    checksum_add_words(sum, WORDS(recipe->workload->sources));
    checksum_add_words(sum, (const char *[]){recipe->workload->build, recipe->workload->exe, NULL});
    if (recipe->options)
        checksum_add_words(sum, WORDS(recipe->options));
    checksum_add(sum, recipe->commit);
    checksum_add_files(sum, build->cache->digests, sources_files(build));
    const GPtrArray *entries = sources_entries(build);
    pointers_for_each (const TreeEntry, entry, entries)
        if (entry->kind == TREE_LINK || entry->kind == TREE_TOO_LARGE)
            checksum_add_words(sum, (const char *[]){entry->name, entry->link, NULL});
    g_autoptr(GPtrArray) files = key_named_files(recipe);
    // Only through training can a level's `env` change the binary.
    if (recipe->level_env && recipe_trains(recipe)) {
        g_auto(GStrv) texts = run_texts(recipe->workload, recipe->level_env, NULL);
        checksum_add_words(sum, WORDS(recipe->level_env));
        g_ptr_array_extend_and_steal(files,
                                     folder_command_inputs(WORDS(texts), recipe->workload->dir));
    }
    g_autofree char *linker = linker_program(build->toolchain, recipe);
    g_autofree char *bolt = recipe->bolt ? bolt_program() : NULL;
    checksum_add_program(sum, linker);
    checksum_add_program(sum, bolt);
    checksum_add_files(sum, build->cache->digests, files);
    return g_strdup(g_checksum_get_string(sum));
}

// All that a finished build read from outside its own folder, and where it looked, each sorted.
typedef struct {
    char **files;   // absolute
    char **folders; // likewise: those that were searched, or hold one of the files
    char **sought;  // names that were looked for, besides those of the files
} Inputs;

DEFINE_CLEAR(Inputs, inputs_clear, files, folders, sought)

// What lies in the build's folder is its own or, in a project's copy, known to its key; but a link
// that the build made may lead out of there.
static void add_outside(GPtrArray *list, const GPtrArray *paths, const Build *build)
{
    g_autofree char *top = realpath(build->folder, NULL);
    pointers_for_each (const char, path, paths) {
        g_autofree char *real = realpath(path, NULL);
        const gboolean starts_inside = path_within(path, build->folder) || path_within(path, top);
        const gboolean ends_inside = real ? path_within(real, top) != NULL : starts_inside;
        if (!ends_inside)
            g_ptr_array_add(list, g_strdup(starts_inside ? real : path));
    }
}

static Inputs list_inputs(const Build *build)
{
    GPtrArray *files = reads_named_files(WORDS(build->recipe->environment), "/");
    GPtrArray *folders = toolchain_search_folders(build->toolchain), *sought = paths_new();
    // What BOLT read is its base, whose manifest is watched.
    if (!build->recipe->bolt && g_file_test(build->folder, G_FILE_TEST_IS_DIR)) {
        g_autoptr(Reads) reads = reads_of_build(build);
        pointers_for_each (const char, path, reads->files) {
            g_ptr_array_add(reads->folders, g_path_get_dirname(path));
            g_ptr_array_add(sought, g_path_get_basename(path));
        }
        paths_sort_unique(reads->folders);
        add_outside(files, reads->files, build);
        add_outside(folders, reads->folders, build);
        paths_extend(sought, reads->sought);
    }
    return (Inputs){paths_to_words(files), paths_to_words(folders), paths_to_words(sought)};
}

// One name for the files that can stand in for each other: libv.a and libv.so, v.h and v.h.gch.
static char *search_name(const char *name)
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
    GHashTable *names, *subfolders;
    GPtrArray *found;
    GHashTable *depths; // from a folder to how far down from it the search has gone, plus one
} Search;

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static void find_namesakes(const Search *search, const char *folder, guint depth)
{
    if (GPOINTER_TO_UINT(g_hash_table_lookup(search->depths, folder)) > depth)
        return;
    g_hash_table_insert(search->depths, g_strdup(folder), GUINT_TO_POINTER(depth + 1));
    for (const char *const *entry = digests_listing(search->digests, folder); *entry; entry++) {
        g_autofree char *name = search_name(*entry);
        const gboolean is_namesake = g_hash_table_contains(search->names, name);
        const gboolean leads_on = depth && g_hash_table_contains(search->subfolders, *entry);
        g_autofree char *path =
            is_namesake || leads_on ? g_build_filename(folder, *entry, NULL) : NULL;
        if (is_namesake && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(search->found, g_strdup(path));
        if (leads_on)
            find_namesakes(search, path, depth - 1);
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

// The inputs, and the files that a search of their folders could find today in place of one.
static char **list_watched(const Inputs *inputs, Digests *digests)
{
    g_autoptr(GHashTable) names = word_table_new(NULL);
    g_autoptr(GHashTable) subfolders = word_table_new(NULL);
    g_autoptr(GHashTable) depths = word_table_new(NULL);
    g_autoptr(GHashTable) searched = word_table_new(NULL);
    const Search search = {digests, names, subfolders, paths_new(), depths};
    for (char **folder = inputs->folders; *folder; folder++)
        g_hash_table_add(searched, g_canonicalize_filename(*folder, "/"));
    for (char **name = inputs->sought; *name; name++)
        g_hash_table_add(names, search_name(*name));
    for (char **file = inputs->files; *file; file++) {
        g_autofree char *plain = g_canonicalize_filename(*file, "/");
        note_subfolders(subfolders, searched, plain);
        g_ptr_array_add(search.found, g_strdup(*file));
    }
    for (char **folder = inputs->folders; *folder; folder++)
        find_namesakes(&search, *folder, DEEPEST_NAME);
    return paths_to_words(search.found);
}

// Of a project only those count that the build read: a log may well grow in its folder.
static char *find_changed_own_file(const Build *build, gint64 began_us)
{
    g_autofree char *tree = build_tree(build);
    g_autoptr(GPtrArray) files = tree ? tree_files(build_project(build)) : paths_new();
    paths_extend(files, sources_files(build));
    pointers_for_each (const char, path, files) {
        const gboolean is_new = !digests_knows(build->cache->digests, path);
        if (!is_new && !digests_changed(build->cache->digests, path, began_us))
            continue;
        if (!tree || tree_was_read(tree, path_within(path, build_project(build)), !is_new))
            return g_strdup(path);
    }
    return NULL;
}

// The first input or own file that changed while it was built, or since another build read it.
static char *find_changed(const Inputs *inputs, const Build *build, gint64 began_us)
{
    g_autoptr(GPtrArray) files = key_named_files(build->recipe);
    for (char **file = inputs->files; *file; file++)
        g_ptr_array_add(files, g_strdup(*file));
    g_auto(GStrv) training = training_texts(build->recipe->workload, build->recipe->level_env);
    if (recipe_trains(build->recipe) && !build->recipe->workload->build)
        g_ptr_array_extend_and_steal(
            files, folder_command_inputs(WORDS(training), build->recipe->workload->dir));
    pointers_for_each (const char, path, files)
        if (digests_changed(build->cache->digests, path, began_us))
            return g_strdup(path);
    // BOLT starts from the tree of its base, and not from the user's.
    return build_compiled(build) == build ? find_changed_own_file(build, began_us) : NULL;
}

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
    owned_words_for_each (file, list_watched(inputs, build->cache->digests))
        if (!g_hash_table_contains(watched, file))
            return g_strconcat(file, " is new, and could be found first", NULL);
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
    g_auto(Inputs) inputs = {0};
    g_auto(GStrv) paths = NULL;
    g_auto(GStrv) digests = NULL;
    g_variant_get(manifest, MANIFEST_FORMAT, &build->compile_seconds, &inputs.files,
                  &inputs.folders, &inputs.sought, &paths, &digests);
    g_autofree char *difference = find_difference(build, &inputs, paths, digests);
    if (difference)
        g_debug("building %s again: %s", name, difference);
    else
        g_debug("reusing %s: its %u inputs are as they were", name, g_strv_length(inputs.files));
    return !difference;
}

static gboolean write_manifest(const Build *build, const Inputs *inputs, GError **error)
{
    g_auto(GStrv) paths = list_watched(inputs, build->cache->digests);
    if (build->base)
        words_take(&paths, g_strconcat("../", build_name(build->base), "/" MANIFEST_NAME, NULL));
    g_autofree char *tree = build_tree(build);
    if (!build->recipe->bolt && tree_used_git(sources_entries(build), tree))
        words_append(&paths, GIT_ENTRY);
    g_auto(GStrv) own = words_concat((const char *[]){build->exe, NULL}, WORDS(build->objects));
    owned_for_each (const char, product, products_made(build))
        if (products_is_binary(product))
            words_append(&own, product);
    for (char **file = own; *file; file++)
        words_add(&paths, path_within(*file, build->folder), NULL);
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
    g_auto(Inputs) inputs = list_inputs(build);
    g_autofree char *changed = find_changed(&inputs, build, began_us);
    if (changed) {
        build->disturbed = TRUE;
        build_fail(build, STATUS_BUILD_FAILED,
                   g_strconcat(changed, " changed during the build", NULL));
    }
    if (build->status == STATUS_PENDING)
        build_fail_if(build, STATUS_BUILD_FAILED, "",
                      revision_check_reads(build, WORDS(inputs.files)));
    return build->status != STATUS_PENDING || write_manifest(build, &inputs, error);
}
