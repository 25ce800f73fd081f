#include "runners/campaign/needed_variables.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/builder.h"
#include "runners/builds/calls.h"
#include "runners/builds/script.h"
#include "runners/process/folder.h"

static void drop_variables(Recipe *recipe, const char *const *names)
{
    for (; *names; names++) {
        recipe->environment = g_environ_unsetenv(recipe->environment, *names);
        recipe->variable_digests = g_environ_unsetenv(recipe->variable_digests, *names);
    }
}

// Sorted, since a parallel build has no order.
static char *command_lines(const Build *build)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    owned_for_each (const Call, call, calls_of_build(build))
        g_ptr_array_add(lines, script_words(build_compiled(build), WORDS(call->argv)));
    paths_sort(lines);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

static gboolean is_same_build(const Build *original, const Build *other)
{
    if (other->status != STATUS_PENDING)
        return FALSE;
    g_autofree char *lines = command_lines(original);
    g_autofree char *other_lines = command_lines(other);
    g_autofree char *digest = build_digest(original);
    const gboolean times_compiler = !original->recipe->debug_info;
    return g_str_equal(lines, other_lines) && (times_compiler || build_has_code(other, digest));
}

// Builds each of the plan's builds without those variables. If all are as before, it drops them.
static gboolean try_without(const Plan *plan, const char *const *names, const Progress *progress,
                            GError **error)
{
    Plan trial = *plan;
    g_autoptr(GPtrArray) builds = trial.builds =
        g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
    pointers_for_each (const Build, original, plan->builds) {
        Recipe *recipe = build_recipe_to_vary(original);
        drop_variables(recipe, names);
        Build *build = build_plan(plan->cache, recipe, error);
        if (!build)
            return FALSE;
        g_ptr_array_add(builds, build);
    }
    if (!plan_build_all(&trial, progress, error))
        return FALSE;
    gboolean same = TRUE;
    for (guint i = 0; i < builds->len && same; i++)
        same = is_same_build(plan->builds->pdata[i], builds->pdata[i]);
    g_autofree char *list = words_join(names);
    g_debug("without %s, the builds %s", list, same ? "are the same" : "differ");
    pointers_for_each (const Build, build, plan->builds)
        if (same)
            drop_variables(build->recipe, names);
    return TRUE;
}

static char **names_in_use(const Plan *plan)
{
    char **names = g_new0(char *, 1);
    pointers_for_each (const Build, build, plan->builds) {
        g_auto(GStrv) settings =
            words_concat(WORDS(build->recipe->environment), WORDS(build->recipe->variable_digests));
        for (char **setting = settings; *setting; setting++) {
            g_autofree char *name = setting_name(*setting);
            if (!g_strv_contains(WORDS(names), name))
                words_append(&names, name);
        }
    }
    return names;
}

gboolean needed_variables_keep(const Plan *plan, const Progress *progress, GError **error)
{
    // Most often none matters, which one try shows.
    g_autoptr(GError) problem = NULL;
    g_auto(GStrv) doubtful = names_in_use(plan);
    if (g_strv_length(doubtful) > 1)
        try_without(plan, WORDS(doubtful), progress, &problem);
    g_auto(GStrv) left = names_in_use(plan);
    for (char **name = left; *name && !problem; name++)
        try_without(plan, (const char *[]){*name, NULL}, progress, &problem);
    if (!problem || g_error_matches(problem, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&problem));
    return FALSE;
}
