#include "runners/builds/build.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <math.h>
#include <string.h>

DEFINE_FREE(Making, making_free, compile, link, dropped)
DEFINE_FREE(BuildPhase, phase_free, (making, making_free), steps)

Build *build_new(BuildCache *cache, Recipe *recipe)
{
    return NEW(Build, .recipe = recipe, .cache = cache,
               .phases = g_ptr_array_new_with_free_func((GDestroyNotify)phase_free),
               .files = g_ptr_array_new_with_free_func(g_free), .compile_seconds = NAN);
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

GPtrArray *build_files(const Build *build, const char *pattern)
{
    GPtrArray *files = folder_list_all_files(build->folder);
    pointers_for_each_back (const char, path, files)
        if (!pattern_matches(pattern, path + strlen(build->folder)))
            g_ptr_array_remove_index(files, path_index);
    return files;
}

gboolean build_save_needs(Build *build, GError **error)
{
    for (Work work = 0; work < WORK_RUN; work++)
        needs_include_files(&build->needs[work], build->folder);
    g_autofree char *path = build_path(build, BUILD_NEEDS_NAME);
    return needs_save(path, build->needs, WORK_RUN, error);
}

gboolean build_load_needs(Build *build)
{
    g_autofree char *path = build_path(build, BUILD_NEEDS_NAME);
    return needs_load(path, build->needs, WORK_RUN);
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
    BuildStep *step = NEW(BuildStep, .argv = words_concat(argv, NULL));
    g_ptr_array_add(phase->steps, step);
    return step;
}

char *build_add_file(Build *build, const char *name, const char *content)
{
    g_ptr_array_add(build->files, g_strdup(name));
    g_ptr_array_add(build->files, g_strdup(content));
    return build_path(build, name);
}
