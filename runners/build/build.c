#include "runners/build/build.h"

#include "matrix/error.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/build/family.h"
#include "runners/build/steps.h"
#include "runners/process/folder.h"

#include <math.h>
#include <string.h>

enum { KEY_DIGITS_IN_NAME = 12 };

BuildCache *build_cache_new(const char *results_folder)
{
    BuildCache *cache = g_new0(BuildCache, 1);
    *cache = (BuildCache){g_build_filename(results_folder, "builds", NULL), toolchains_new(),
                          digests_new()};
    return cache;
}

void build_cache_free(BuildCache *cache)
{
    g_free(cache->root);
    g_hash_table_unref(cache->toolchains);
    g_hash_table_unref(cache->digests);
    g_free(cache);
}

static void step_free(gpointer data)
{
    BuildStep *step = data;
    g_strfreev(step->argv);
    g_free(step->environment);
    g_free(step->typed);
    g_free(step);
}

static Build *build_new(Recipe *recipe)
{
    Build *build = g_new0(Build, 1);
    *build = (Build){.recipe = recipe,
                     .steps = g_ptr_array_new_with_free_func(step_free),
                     .files = g_ptr_array_new_with_free_func(g_free),
                     .compile_seconds = NAN};
    return build;
}

void build_free(Build *build)
{
    if (!build->is_relink)
        recipe_free(build->recipe);
    g_free(build->key);
    g_free(build->folder);
    g_free(build->exe);
    g_strfreev(build->objects);
    g_ptr_array_unref(build->steps);
    g_ptr_array_unref(build->files);
    g_free(build->detail);
    g_free(build);
}

char *build_path(const Build *build, const char *name)
{
    return g_strconcat(build->folder, "/", name, NULL);
}

GPtrArray *build_files(const Build *build, const char *pattern)
{
    GPtrArray *files = folder_list_files(build->folder);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (guint i = files->len; i-- > 0;)
        if (!g_regex_match(regex, (const char *)files->pdata[i] + strlen(build->folder), 0, NULL))
            g_ptr_array_remove_index(files, i);
    return files;
}

char *build_messages(const Build *build)
{
    g_autofree char *path = build_path(build, BUILD_LOG_NAME);
    return file_read_text(path);
}

char *build_digest(const Build *build)
{
    // When the compiler is what is timed, equal output is no reason to skip a race.
    return build->recipe->debug_info ? identity_digest(build->exe) : g_strdup(build->key);
}

const char *const *build_training(const Build *build, const char *fallback[2])
{
    fallback[0] = build->recipe->workload->run;
    fallback[1] = NULL;
    return build->recipe->workload->train ? WORDS(build->recipe->workload->train) : fallback;
}

void build_fail(Build *build, Status status, char *detail)
{
    build->status = status;
    g_free(build->detail);
    build->detail = detail;
    build->finished = TRUE;
}

BuildStep *build_add_step(Build *build, Stage stage, GStrvBuilder *argv)
{
    BuildStep *step = g_new0(BuildStep, 1);
    *step = (BuildStep){.stage = stage, .argv = g_strv_builder_end(argv)};
    g_ptr_array_add(build->steps, step);
    return step;
}

static void add_if_file(GPtrArray *files, const char *name, const char *folder)
{
    char *path = g_canonicalize_filename(name, folder);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(files, path);
    else
        g_free(path);
}

static void add_library(GPtrArray *files, char *const *words, const char *name, const char *root)
{
    for (char *const *word = words; *word; word++) {
        if (!g_str_has_prefix(*word, "-L") || (!(*word)[2] && !word[1]))
            continue;
        const char *folder = (*word)[2] ? *word + 2 : word[1];
        for (const char *const *ending = (const char *[]){"a", "so", NULL}; *ending; ending++) {
            g_autofree char *file = g_strdup_printf("%s/lib%s.%s", folder, name, *ending);
            add_if_file(files, file, root);
        }
    }
}

GPtrArray *build_named_files(const Recipe *recipe)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)recipe->flags);
    g_strv_builder_addv(all, (const char **)recipe->workload->libs);
    g_auto(GStrv) words = g_strv_builder_end(all);
    for (char **word = words; *word; word++) {
        if (g_str_has_prefix(*word, "-l"))
            add_library(files, words, *word + 2, recipe->workload->root);
        if (**word == '-' && !strpbrk(*word, "./"))
            continue;
        g_auto(GStrv) parts = g_strsplit_set(*word, "=,@", -1);
        for (char **part = parts; *part; part++)
            if (**part && **part != '-')
                add_if_file(files, *part, recipe->workload->root);
    }
    return files;
}

// The same for all of a workload's cells, so it is worked out once.
static const char *training_digest(BuildCache *cache, const Build *build)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *name = g_strconcat("training of ", workload->name, NULL);
    if (!g_hash_table_contains(cache->digests, name)) {
        const char *fallback[2];
        const char *const *commands = build_training(build, fallback);
        g_autoptr(GPtrArray) inputs = folder_command_inputs(commands, workload->dir);
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
        checksum_add_words(sum, commands);
        checksum_add(sum, workload->dir);
        checksum_add_files(sum, cache->digests, inputs);
        g_hash_table_insert(cache->digests, g_strdup(name), g_strdup(g_checksum_get_string(sum)));
    }
    return g_hash_table_lookup(cache->digests, name);
}

// Headers are known only after compiling; the manifest covers those.
static char *key_of(BuildCache *cache, const Build *build)
{
    const Recipe *recipe = build->recipe;
    const Workload *workload = recipe->workload;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *modes =
        g_strdup_printf("%s %d %d %d %d %d %d %d %d", OPTMATRIX_VERSION, recipe->pgo,
                        recipe->partial, recipe->front_end, recipe->debug_info, recipe->inquiry,
                        recipe->links, recipe->runs, recipe->profile_subset != NULL);
    checksum_add_words(sum, WORDS(recipe->profile_subset));
    checksum_add(sum, modes);
    checksum_add(sum, build->toolchain->identity);
    checksum_add(sum, recipe_uses_native(recipe) ? toolchain_native(build->toolchain) : NULL);
    checksum_add(sum, workload->root);
    checksum_add_words(sum, WORDS(recipe->flags));
    checksum_add_words(sum, WORDS(workload->libs));
    checksum_add(sum, recipe->pgo == PGO_TRAINED ? training_digest(cache, build) : NULL);

    g_autoptr(GPtrArray) files = recipe->pgo == PGO_GIVEN ? folder_list_files(recipe->profile)
                                                          : g_ptr_array_new_with_free_func(g_free);
    for (char **source = workload->sources; *source; source++) {
        checksum_add(sum, *source);
        g_ptr_array_add(files, g_canonicalize_filename(*source, workload->root));
    }
    g_ptr_array_extend_and_steal(files, build_named_files(recipe));
    checksum_add_files(sum, cache->digests, files);
    return g_strdup(g_checksum_get_string(sum));
}

static gboolean workload_has_main(const Workload *workload)
{
    for (char **source = workload->sources; *source; source++) {
        g_autofree char *path = g_canonicalize_filename(*source, workload->root);
        g_autofree char *text = file_read_text(path);
        if (g_regex_match_simple("^(int\\s+)?main\\s*\\([^;]*\\{|^\\s*(?i:program)\\s+\\w+\\s*$",
                                 text, G_REGEX_MULTILINE, 0))
            return TRUE;
    }
    return FALSE;
}

Build *build_plan(BuildCache *cache, Recipe *recipe, GError **error)
{
    g_autoptr(Build) build = build_new(recipe);
    if (recipe->prebuilt) {
        build->exe = g_strdup(recipe->prebuilt);
        build->key = g_strdup(recipe->prebuilt);
        build->finished = build->reused = TRUE;
        return g_steal_pointer(&build);
    }
    build->toolchain = toolchains_find(cache->toolchains, WORDS(recipe->compiler->compiler),
                                       WORDS(recipe->flags), recipe->workload->root, error);
    if (!build->toolchain) {
        fail_at(error, recipe->compiler->origin);
        return NULL;
    }
    build->key = key_of(cache, build);
    build->folder = g_strdup_printf("%s/%.*s", cache->root, KEY_DIGITS_IN_NAME, build->key);
    build->exe = build_path(build, "program");

    build->has_main = recipe->runs || !recipe->links || workload_has_main(recipe->workload);
    char *lack = build->toolchain->family->lacks(build->toolchain, recipe);
    if (lack)
        build_fail(build, STATUS_SKIPPED, lack);
    else if (recipe->pgo == PGO_GIVEN && !g_file_test(recipe->profile, G_FILE_TEST_EXISTS))
        build_fail(build, STATUS_NO_PROFILE,
                   g_strdup_printf("there is no profile at %s", recipe->profile));
    else
        steps_plan(build);
    return g_steal_pointer(&build);
}

Build *build_plan_shift(const Build *original, guint bytes)
{
    Build *build = build_new(original->recipe);
    build->is_relink = TRUE;
    build->toolchain = original->toolchain;
    build->folder = g_strdup_printf("%s/shift-%u", original->folder, bytes);
    build->exe = build_path(build, "program");
    steps_plan_shift(build, original, bytes);
    return build;
}

Build *build_plan_for_script(Recipe *recipe, Toolchain *toolchain, gboolean has_main)
{
    Build *build = build_new(recipe);
    build->toolchain = toolchain;
    build->has_main = has_main;
    build->for_script = TRUE;
    build->folder = g_strdup("/the script's $B");
    build->exe = build_path(build, "program");
    steps_plan(build);
    return build;
}
