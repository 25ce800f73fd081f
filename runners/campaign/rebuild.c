#include "runners/campaign/rebuild.h"

#include "matrix/error.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/campaign/run_inputs.h"
#include "runners/export/export.h"

#include <string.h>

// Says which unlisted variables are not as they were; NULL for none.
static char *say_changed_variables(const Recipe *then, const Recipe *now)
{
    g_auto(GStrv) names = NULL;
    gboolean is_sure = TRUE;
    for (char **digest = then->variable_digests; digest && *digest; digest++) {
        if (g_strv_contains(WORDS(now->variable_digests), *digest))
            continue;
        words_take(&names, setting_name(*digest));
        is_sure &= !g_str_has_suffix(*digest, "=");
    }
    g_autofree char *list = names ? g_strjoinv(", ", names) : NULL;
    if (!list)
        return NULL;
    return g_strdup_printf("the environment %s changed in %s, whose value is not stored; "
                           "set it as it was, or run the experiment again",
                           is_sure ? "has" : "may have", list);
}

static gboolean check_unchanged(const Build *build, const CellResults *cell, const char *id,
                                GError **error)
{
    const Outcome *outcome = &cell->outcome;
    g_autofree char *variables = say_changed_variables(&cell->recipe, build->recipe);
    if (build->status != STATUS_PENDING && variables)
        return fail_input(error, "%s no longer builds, and %s. The build says: %s", id, variables,
                          build->detail);
    if (build->status != STATUS_PENDING)
        return fail_input(error, "%s no longer builds: %s", id, build->detail);
    // Where the compiler was timed, the digest is the cache's key, which is among what a run may
    // have left unknown about its inputs.
    if (build_has_code(build, outcome->digest) ||
        (!build->recipe->debug_info && !outcome->input_digests))
        return TRUE;
    return fail_input(
        error, "%s no longer builds into what was measured: %s", id,
        variables ? variables
                  : "its sources, inputs or compiler have changed; run the experiment again");
}

// Each search rebuilds its pair, and asking a compiler what it is takes longer than a small build.
static BuildCache *open_cache(const char *folder)
{
    static Toolchains *known;
    BuildCache *cache = build_cache_new(folder);
    known = known ? known : toolchains_new();
    g_hash_table_unref(cache->toolchains);
    cache->toolchains = g_hash_table_ref(known);
    return cache;
}

Rebuild *rebuild_pair(const Results *results, guint workload, Pair pair, const char *folder,
                      const Progress *progress, GError **error)
{
    const CellResults *cells =
        ((const WorkloadResults *)results->workloads->pdata[workload])->cells;
    const guint sides[] = {pair.base, pair.cell};
    if (!cells[pair.base].outcome.compiler &&
        !fail_input(error, "the programs were built elsewhere"))
        return NULL;
    g_autoptr(Rebuild) rebuild = g_new0(Rebuild, 1);
    rebuild->experiment = experiment_revive(results, workload, error);
    if (!rebuild->experiment)
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        experiment_add_recipe(rebuild->experiment, i ? "cell" : "base", &cells[sides[i]].recipe);
    g_autoptr(BuildCache) cache = open_cache(folder);
    if (export_check_not_in_use(error))
        rebuild->plan = plan_new_in(rebuild->experiment, cache, error);
    if (!rebuild->plan || !plan_build_all(rebuild->plan, progress, error))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        const Build *build = plan_builds(rebuild->plan, 0)[i];
        const CellResults *cell = &cells[sides[i]];
        const gboolean times_program = build->recipe->debug_info;
        if ((times_program && build->status == STATUS_PENDING &&
             !run_inputs_check(build, cell->outcome.input_digests, results->run.timeout_seconds,
                               error)) ||
            !check_unchanged(build, cell, grid_cell(results->grid, sides[i])->id, error))
            return NULL;
    }
    return g_steal_pointer(&rebuild);
}
