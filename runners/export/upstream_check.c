// Builds a copy of the project as its maintainer would, and races that against the measured build.
#include "runners/export/upstream.h"

#include "matrix/error.h"
#include "matrix/stats/recommendation.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/project.h"
#include "runners/builds/project/tree.h"
#include "runners/campaign/side_race.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <math.h>

enum { MEASURED, REBUILT };

static gboolean link_inputs(const Upstream *upstream, const char *tree, GError **error)
{
    for (char **input = upstream->inputs; *input; input++) {
        g_autofree char *name = g_path_get_basename(*input);
        g_autofree char *link = g_build_filename(tree, UPSTREAM_INPUTS, name, NULL);
        if (!folder_make_for(link, error))
            return FALSE;
        // A second one of the same name is missing, and the build then says so.
        (void)!symlink(*input, link);
    }
    return TRUE;
}

// A race with an installed copy of the project's library would show nothing.
static gboolean loads_other_libraries(const Build *measured, const char *exe, const char *tree)
{
    g_autoptr(GPtrArray) expected = products_libraries(measured);
    g_autofree char *top = realpath(tree, NULL);
    guint own = 0;
    owned_for_each (const char, library, child_libraries(exe)) {
        g_autofree char *real = realpath(library, NULL);
        own += real && path_within(real, top);
    }
    return products_is_binary(exe) && own < expected->len;
}

static gboolean build_copy(const Upstream *upstream, const char *file, const char *tree,
                           UpstreamCheck *check, GError **error)
{
    const Build *build = build_compiled(upstream->build);
    if (!tree_copy_with_git(build_project(build), build->recipe->workload->exe, tree, error) ||
        !link_inputs(upstream, tree, error))
        return FALSE;
    g_auto(GStrv) environment = g_strdupv(build->environment);
    words_add(&environment, "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "LLVM_PROFILE_FILE", "GCOV_PREFIX",
              NULL);
    for (Language language = LANGUAGE_C; language <= LANGUAGE_CXX; language++) {
        g_autofree char *compiler = project_compiler(build->toolchain, language);
        words_take(&environment,
                   g_strconcat(project_compiler_variable(language), "=", compiler, NULL));
    }
    g_autofree char *log = g_strconcat(tree, ".log", NULL);
    Child child = {0};
    if (!child_run(
            &child,
            &(ChildSpec){.argv = (const char *[]){"sh", "-exc", upstream->script, "sh", file, NULL},
                         .folder = tree,
                         .environment = WORDS(environment),
                         .log_path = log},
            error))
        return FALSE;
    g_autofree char *exe = g_build_filename(tree, build->recipe->workload->exe, NULL);
    if (child.wait_status || !g_file_test(exe, G_FILE_TEST_IS_EXECUTABLE)) {
        g_autofree char *kept = g_build_filename(build->cache->root, UPSTREAM_FOLDER ".log", NULL);
        g_autofree char *said = file_read_text(log);
        g_autofree char *masked = environment_mask(build->recipe, said);
        check->problem = word_intern(g_strdup_printf("the build fails; see %s", kept));
        return g_file_set_contents(kept, masked, -1, error);
    }
    if (loads_other_libraries(build, exe, tree))
        check->problem = "its program does not find the project's own shared libraries, which "
                         "the wrappers had led it to";
    return TRUE;
}

static void judge(const Results *raced, UpstreamCheck *check)
{
    pointers_for_each (const WorkloadResults, workload, raced->workloads) {
        const Outcome *outcome = &workload->cells[REBUILT].outcome;
        if (status_is_failure(outcome->status))
            check->problem = word_intern(g_strdup_printf(
                "its program is %s: %s", status_names[outcome->status], outcome->detail));
    }
    g_autoptr(Recommendation) both = recommendation_new(raced, NULL);
    if (!check->problem && !both->problem && both->ranking->len > REBUILT)
        check->change = recommendation_judge(both, MEASURED, REBUILT);
}

// Both are raced as programs that were built elsewhere.
static gboolean race(const Build *measured, const char *exe, const Results *results,
                     double threshold_percent, const char *folder, const Progress *progress,
                     UpstreamCheck *check, GError **error)
{
    g_autoptr(Experiment) experiment =
        side_race_experiment(results, measured->recipe->workload->name, error);
    if (!experiment)
        return FALSE;
    experiment->measure.threshold_percent = threshold_percent;
    experiment->measure.check_layout = FALSE;
    Workload *workload = experiment->workloads->pdata[0];
    g_clear_pointer(&workload->build, g_free);
    g_clear_pointer(&workload->exe, g_free);
    const char *const programs[][2] = {
        [MEASURED] = {"measured", measured->exe}, [REBUILT] = {UPSTREAM_FOLDER, exe}};
    for (gsize i = 0; i < G_N_ELEMENTS(programs); i++) {
        Recipe recipe = *measured->recipe;
        recipe.prebuilt = (char *)programs[i][1];
        experiment_add_recipe(experiment, programs[i][0], &recipe);
    }
    g_autoptr(Store) store = side_race_run(experiment, folder, folder, progress, error);
    if (store)
        judge(store_results(store), check);
    return store != NULL;
}

gboolean upstream_check(const Upstream *upstream, const char *export_folder, const Results *results,
                        double threshold_percent, const Progress *progress, UpstreamCheck *check,
                        GError **error)
{
    *check = (UpstreamCheck){.change = {.ratio = NAN}};
    // Make cannot work under a path with spaces, which the results folder may have.
    g_autofree char *folder = g_dir_make_tmp("optmatrix-XXXXXX", error);
    if (!folder)
        return FALSE;
    const Build *measured = upstream->build;
    g_autofree char *tree = g_build_filename(folder, "tree", NULL);
    g_autofree char *exe = g_build_filename(tree, measured->recipe->workload->exe, NULL);
    g_autofree char *top = g_canonicalize_filename(export_folder, NULL);
    g_autofree char *file =
        g_build_filename(top, UPSTREAM_FOLDER, upstream_names[upstream->system], NULL);
    gboolean ok = build_copy(upstream, file, tree, check, error);
    if (ok && !check->problem) {
        g_autofree char *own = identity_digest(exe, NULL),
                        *other = identity_digest(measured->exe, NULL);
        check->is_identical = own && g_strcmp0(own, other) == 0;
        ok = check->is_identical ||
             race(measured, exe, results, threshold_percent, folder, progress, check, error);
    }
    folder_remove(folder);
    return ok;
}
