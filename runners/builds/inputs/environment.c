#include "runners/builds/inputs/environment.h"

#include "matrix/each.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/inputs/digest.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/training_steps.h"

#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char **names_that_reach(const Build *build)
{
    const Recipe *recipe = build->recipe;
    g_auto(GStrv) read = words_concat(compiler_variables, WORDS(build->toolchain->variables));
    char **names = g_strdupv((char **)sources_variables(build));
    if (recipe->workload->build) {
        words_extend(&read, build_system_variables);
        variables_add_mentioned(&names, recipe->workload->build);
        for (char **option = recipe->options; option && *option; option++)
            if (strchr(*option, '$'))
                variables_add_mentioned(&names, *option);
    }
    for (char **name = read; *name; name++)
        variables_add(&names, *name);
    g_auto(GStrv) training = training_texts(recipe->workload, recipe->level_env);
    for (char **command = training; recipe_trains(recipe) && *command; command++)
        if (strchr(*command, '$'))
            variables_add_mentioned(&names, *command);
    qsort(names, g_strv_length(names), sizeof *names, compare_names);
    return names;
}

void environment_settle(Build *build)
{
    Recipe *recipe = build->recipe;
    const gboolean is_new = !recipe->environment;
    g_auto(GStrv) names = names_that_reach(build);
    g_auto(GStrv) unset = NULL;
    char **digests = g_new0(char *, 1);
    if (is_new)
        recipe->environment = g_new0(char *, 1);
    for (char **name = names; *name; name++) {
        if (!is_new && !g_environ_getenv(recipe->environment, *name) &&
            !g_environ_getenv(recipe->variable_digests, *name)) {
            words_append(&unset, *name);
        } else if (!variable_is_listed(*name)) {
            g_autofree char *digest = private_digest(*name, g_getenv(*name));
            digests = g_environ_setenv(digests, *name, digest, TRUE);
        } else if (is_new) {
            recipe->environment =
                g_environ_setenv(recipe->environment, *name, g_getenv(*name), TRUE);
        }
    }
    g_strfreev(recipe->variable_digests);
    recipe->variable_digests = digests;
    build->environment = words_concat(WORDS(recipe->environment), WORDS(unset));
}

char **environment_unlisted_settings(const Recipe *recipe)
{
    char **settings = g_new0(char *, 1);
    for (char **digest = recipe->variable_digests; digest && *digest; digest++) {
        g_autofree char *name = setting_name(*digest);
        words_take(&settings, g_strconcat(name, "=", g_getenv(name), NULL));
    }
    return settings;
}

char *environment_mask(const Recipe *recipe, const char *text)
{
    g_autofree char *typed = recipe_describe(recipe);
    g_auto(GStrv) untyped = g_new0(char *, 1);
    owned_words_for_each (setting, g_get_environ())
        if (strchr(setting, '=') && !strstr(typed, strchr(setting, '=') + 1))
            words_append(&untyped, setting);
    g_auto(GStrv) used = environment_unlisted_settings(recipe);
    g_autofree char *masked = variables_mask_used(text, WORDS(used));
    return variables_mask(masked, WORDS(untyped));
}

char *environment_reminder(const Recipe *recipe)
{
    GString *text = g_string_new(NULL);
    for (char **digest = recipe->variable_digests; digest && *digest; digest++) {
        g_autofree char *name = setting_name(*digest);
        g_string_append_printf(text,
                               "[ \"${%s+set}\" ] || echo 'The measured build depended on the "
                               "variable %s, which is not set.' >&2\n",
                               name, name);
    }
    return g_string_free(text, FALSE);
}

char *environment_clearing_command(void)
{
    g_auto(GStrv) names = words_concat(compiler_variables, build_system_variables);
    g_autofree char *all = words_join(WORDS(names));
    return g_strconcat("unset ", all, "\n", NULL);
}
