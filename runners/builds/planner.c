// From a recipe to the phases of its build. This is declared in build.h, and stands above all the
// files that add phases.
#include "runners/builds/build.h"

#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/inputs/manifest.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/linker.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/pgo/pgo.h"
#include "runners/builds/replay.h"
#include "runners/builds/revision.h"

enum { KEY_DIGITS_IN_NAME = 12 };

BuildCache *build_cache_new(const char *results_folder)
{
    g_autofree char *folder = g_canonicalize_filename(results_folder, NULL);
    BuildCache *cache = g_rc_box_new0(BuildCache);
    *cache = (BuildCache){.root = g_build_filename(folder, "builds", NULL),
                          .toolchains = toolchains_new(),
                          .digests = digests_new(),
                          .workloads = sources_table_new(),
                          .commits = word_table_new(g_free),
                          .checkouts = checkouts_new(),
                          .data_folders = word_table_new(g_free)};
    return cache;
}

DEFINE_CLEAR(BuildCache, cache_clear, root, toolchains, (digests, digests_free), workloads, commits,
             checkouts, data_folders)

void build_cache_release(BuildCache *cache)
{
    g_rc_box_release_full(cache, (GDestroyNotify)cache_clear);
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
    g_autoptr(Recipe) base = pgo_base_recipe(build);
    const gboolean has_base = base != NULL;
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

Build *build_plan_shift(const Build *original, guint bytes, gboolean plain)
{
    g_autofree char *folder = g_strdup_printf("%s/shift-%u", original->folder, bytes);
    Build *build = build_new_replay(original, folder);
    const Replacement *own = original->recipe->replacement;
    g_autoptr(Replay) replay = own ? NULL : replay_new(original);
    Replacement change = own ? *own : (Replacement){.replay = replay, .repeats_lto = !plain};
    change.shift_bytes = bytes;
    if (original->recipe->bolt)
        build_fail(build, STATUS_SKIPPED,
                   g_strdup("BOLT chooses where its code goes, not the linker"));
    else
        replay_plan_program(build, &change);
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
