#include "runners/builds/build.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/inputs/key.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/linker.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/pgo/pgo.h"
#include "runners/builds/replay.h"
#include "runners/builds/revision.h"
#include "runners/process/folder.h"

#include <math.h>
#include <string.h>

enum { KEY_DIGITS_IN_NAME = 12 };

BuildCache *build_cache_new(const char *results_folder)
{
    g_autofree char *folder = g_canonicalize_filename(results_folder, NULL);
    BuildCache *cache = g_rc_box_new0(BuildCache);
    *cache = (BuildCache){.root = g_build_filename(folder, "builds", NULL),
                          .toolchains = toolchains_new(),
                          .digests = digests_new(),
                          .workloads = sources_table_new(),
                          .commits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          .checkouts = checkouts_new(),
                          .data_folders =
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return cache;
}

static void cache_clear(gpointer data)
{
    BuildCache *cache = data;
    g_free(cache->root);
    g_hash_table_unref(cache->toolchains);
    digests_free(cache->digests);
    g_hash_table_unref(cache->workloads);
    g_hash_table_unref(cache->commits);
    g_hash_table_unref(cache->checkouts);
    g_hash_table_unref(cache->data_folders);
}

void build_cache_release(BuildCache *cache)
{
    g_rc_box_release_full(cache, cache_clear);
}

void step_free(BuildStep *step)
{
    g_strfreev(step->argv);
    g_strfreev(step->tracking_argv);
    g_strfreev(step->environment);
    g_strfreev(step->tracking_environment);
    g_free(step->typed);
    g_free(step->script);
    g_free(step->served_result);
    g_free(step->folder);
    g_free(step->report);
    g_free(step);
}

static void phase_free(gpointer data)
{
    BuildPhase *phase = data;
    if (phase->making) {
        g_strfreev(phase->making->compile);
        g_strfreev(phase->making->link);
        g_strfreev(phase->making->dropped);
        g_free(phase->making);
    }
    g_ptr_array_unref(phase->steps);
    g_free(data);
}

static Build *build_new(BuildCache *cache, Recipe *recipe)
{
    Build *build = g_new0(Build, 1);
    *build = (Build){.recipe = recipe,
                     .cache = cache,
                     .phases = g_ptr_array_new_with_free_func(phase_free),
                     .files = g_ptr_array_new_with_free_func(g_free),
                     .compile_seconds = NAN};
    return build;
}

// NOLINTNEXTLINE(misc-no-recursion): bases are two deep at most.
void build_free(Build *build)
{
    if (build->base)
        build_free(build->base);
    recipe_free(build->recipe);
    g_free(build->key);
    g_free(build->folder);
    g_free(build->exe);
    g_strfreev(build->objects);
    g_strfreev(build->environment);
    g_ptr_array_unref(build->phases);
    g_ptr_array_unref(build->files);
    g_free(build->detail);
    g_free(build->printed);
    g_free(build);
}

const Build *build_compiled(const Build *build)
{
    return build->recipe->bolt && build->base ? build->base : build;
}

Recipe *build_recipe_to_vary(const Build *build)
{
    Recipe *recipe = recipe_copy(build->recipe);
    if (recipe->pgo == PGO_SAMPLED && !recipe->profile)
        recipe->profile = build_path(build_compiled(build), SAMPLE_PROFILE_NAME);
    return recipe;
}

const char *build_name(const Build *build)
{
    return strrchr(build->folder, '/') + 1;
}

char *build_path(const Build *build, const char *name)
{
    return g_strconcat(build->folder, "/", name, NULL);
}

char *build_tree(const Build *build)
{
    return build->recipe->workload->build ? build_path(build, "tree") : NULL;
}

const char *build_project(const Build *build)
{
    return build->checkout && build->checkout->project ? build->checkout->project
                                                       : build->recipe->workload->dir;
}

const char *build_source_root(const Build *build)
{
    return build->checkout ? build->checkout->folder : build->recipe->workload->root;
}

GPtrArray *build_files(const Build *build, const char *pattern)
{
    GPtrArray *files = folder_list_all_files(build->folder);
    for (guint i = files->len; i-- > 0;)
        if (!pattern_matches(pattern, (const char *)files->pdata[i] + strlen(build->folder)))
            g_ptr_array_remove_index(files, i);
    return files;
}

char *build_messages(const Build *build)
{
    g_autofree char *path = build_path(build, BUILD_LOG_NAME);
    return file_read_text(path);
}

void build_fail(Build *build, Status status, char *detail)
{
    build->status = status;
    g_free(build->detail);
    build->detail = detail;
    build->finished = TRUE;
}

void build_fail_if(Build *build, Status status, const char *before, char *problem)
{
    if (problem)
        build_fail(build, status, g_strconcat(before, g_strstrip(problem), NULL));
    g_free(problem);
}

BuildPhase *build_add_phase(Build *build, BuildPhase phase)
{
    phase.steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    g_ptr_array_add(build->phases, g_memdup2(&phase, sizeof phase));
    return build->phases->pdata[build->phases->len - 1];
}

void build_add_proof(Build *build, PhaseProof prove)
{
    build_add_phase(build, (BuildPhase){.kind = PHASE_LINK, .only_proves = TRUE, .prove = prove});
}

gboolean build_borrow_phases(Build *build)
{
    for (guint i = 0; build->base && i < build->phases->len; i++)
        ((BuildPhase *)build->phases->pdata[i])->borrowed = TRUE;
    return build->base != NULL;
}

BuildStep *phase_add_step(BuildPhase *phase, const char *const *argv)
{
    BuildStep *step = g_new0(BuildStep, 1);
    step->argv = words_concat(argv, NULL);
    g_ptr_array_add(phase->steps, step);
    return step;
}

char *build_add_file(Build *build, const char *name, const char *content)
{
    g_ptr_array_add(build->files, g_strdup(name));
    g_ptr_array_add(build->files, g_strdup(content));
    return build_path(build, name);
}

static char *find_lack(const Build *build)
{
    char *lack = build->toolchain->family->lacks(build->toolchain, build->recipe);
    lack = lack ? lack : linker_lacks(build->toolchain, build->recipe);
    return lack || !build->recipe->bolt ? lack : bolt_lacks(build->recipe);
}

static char *folder_for(const BuildCache *cache, const char *key)
{
    return g_strdup_printf("%s/%.*s", cache->root, KEY_DIGITS_IN_NAME, key);
}

// Takes `recipe`.
static Build *plan_replacement(Recipe *recipe)
{
    const Build *origin = recipe->replacement->replay->build;
    char *key = replacement_key(recipe->replacement);
    g_autofree char *folder = folder_for(origin->cache, key);
    Build *build = build_new_replay(origin, folder);
    recipe_free(build->recipe);
    build->recipe = recipe;
    build->key = key;
    replay_plan_program(build, recipe->replacement);
    return build;
}

// NOLINTNEXTLINE(misc-no-recursion): bases are two deep at most.
Build *build_plan(BuildCache *cache, Recipe *recipe, GError **error)
{
    if (recipe->replacement)
        return plan_replacement(recipe);
    g_autoptr(Recipe) base = pgo_base_recipe(recipe);
    const gboolean has_base = base != NULL;
    g_autoptr(Build) build = build_new(cache, recipe);
    if (recipe->prebuilt) {
        build->exe = g_strdup(recipe->prebuilt);
        build->key = g_strdup(recipe->prebuilt);
        build->finished = build->reused = TRUE;
        return g_steal_pointer(&build);
    }
    build->toolchain = toolchains_find(cache->toolchains, WORDS(recipe->compiler),
                                       WORDS(recipe->flags), recipe->workload->root, error);
    if (!build->toolchain) {
        fail_at(error, recipe->origin);
        return NULL;
    }
    if (!revision_settle(build, error))
        return NULL;
    environment_settle(build);
    build->key = key_of_build(build);
    build->folder = folder_for(cache, build->key);
    const Workload *workload = recipe->workload;
    build->exe = workload->build ? g_build_filename(build->folder, "tree", workload->exe, NULL)
                                 : build_path(build, "program");
    build->has_main =
        recipe->runs || !recipe->links || workload->build ||
        sources_mention(build, "^(int\\s+)?main\\s*\\([^;]*\\{|^\\s*(?i:program)\\s+\\w+\\s*$");
    // The C library has threads without -pthread, so the flags alone do not tell.
    build->threaded =
        recipe_counts(recipe) &&
        sources_mention(build, "pthread_create|thrd_create|<thread>|<future>|std::j?thread");
    char *lack = find_lack(build);
    if (lack)
        build_fail(build, STATUS_SKIPPED, lack);
    else if (build->checkout && build->checkout->problem)
        build_fail(build, STATUS_BUILD_FAILED, g_strdup(build->checkout->problem));
    else if (recipe->pgo == PGO_GIVEN && !g_file_test(recipe->profile, G_FILE_TEST_EXISTS))
        build_fail(build, STATUS_NO_PROFILE,
                   g_strdup_printf("there is no profile at %s", recipe->profile));
    if (build->finished)
        return g_steal_pointer(&build);
    build->base = base ? build_plan(cache, g_steal_pointer(&base), error) : NULL;
    if (has_base && !build->base)
        return NULL;
    pgo_plan(build);
    return g_steal_pointer(&build);
}

Build *build_new_replay(const Build *origin, const char *folder)
{
    Build *build = build_new(origin->cache, recipe_copy(origin->recipe));
    build->origin = origin;
    build->environment = g_strdupv(origin->environment);
    build->is_candidate = origin->is_candidate;
    build->toolchain = origin->toolchain;
    build->checkout = origin->checkout;
    build->folder = g_strdup(folder);
    build->exe = build_path(build, "program");
    return build;
}

Build *build_plan_shift(const Build *original, guint bytes, gboolean plain)
{
    g_autofree char *folder = g_strdup_printf("%s/shift-%u", original->folder, bytes);
    Build *build = build_new_replay(original, folder);
    g_autoptr(Replay) replay = replay_new(original);
    if (original->recipe->bolt)
        build_fail(build, STATUS_SKIPPED,
                   g_strdup("BOLT chooses where its code goes, not the linker"));
    else
        replay_plan_program(
            build, &(Replacement){.replay = replay, .shift_bytes = bytes, .repeats_lto = !plain});
    return build;
}

Build *build_plan_for_script(Recipe *recipe, Toolchain *toolchain, const Build *original)
{
    Build *build = build_new(original->cache, recipe);
    build->environment = g_strdupv(recipe->environment);
    build->toolchain = toolchain;
    build->has_main = original->has_main;
    build->threaded = original->threaded;
    build->for_script = TRUE;
    build->folder = g_strdup(SCRIPT_BUILD_FOLDER);
    build->exe = build_path(build, "program");
    pgo_plan(build);
    return build;
}
