#include "matrix/experiment/run.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

gboolean run_check_setting(const char *setting, GError **error)
{
    if (!pattern_matches("\\A[A-Za-z_][A-Za-z0-9_]*=", setting))
        return fail_input(error, "'env' takes NAME=VALUE, not '%s'", setting);
    return !strstr(setting, "{exe}") ||
           fail_input(error, "'env' cannot use {exe}; it has {dir}, {data} and {port}");
}

char **run_settings(const RunContext *context, RunPart part)
{
    char **settings = words_concat(WORDS(context->workload->env),
                                   part == RUN_PROGRAM ? WORDS(context->level_env) : NULL);
    for (char **setting = settings; *setting; setting++) {
        g_autofree char *typed = *setting;
        *setting = command_fill(typed, &context->paths);
    }
    return settings;
}

// The command's own words; NULL when it has shell syntax.
static char **direct_argv(const char *command, const CommandPaths *paths)
{
    g_autofree char *text = command_expand(command, paths);
    g_auto(GStrv) words = NULL;
    if (strpbrk(command, "|&;<>()$`*?[~#!\n") || !g_shell_parse_argv(text, NULL, &words, NULL))
        return NULL;
    // A first word that is no program is an assignment or a built-in, or the shell's to refuse.
    char *program = g_path_is_absolute(words[0]) || !strchr(words[0], '/')
                        ? g_find_program_in_path(words[0])
                        : NULL;
    if (!program)
        return NULL;
    g_free(words[0]);
    words[0] = program;
    return g_steal_pointer(&words);
}

char **run_argv(const RunContext *context, const char *command, RunPart part, char ***settings)
{
    g_auto(GStrv) wanted = run_settings(context, part);
    const gboolean needs_shell = *wanted && (!settings || g_environ_getenv(wanted, "PATH"));
    char **argv = needs_shell ? NULL : direct_argv(command, &context->paths);
    if (argv && settings)
        *settings = g_steal_pointer(&wanted);
    if (argv)
        return argv;
    g_autofree char *exports = command_exports(WORDS(wanted), &context->paths);
    g_autofree char *replacing = command_replace_shell(command);
    g_autofree char *text = command_expand(replacing, &context->paths);
    g_autofree char *script = g_strconcat(exports, text, NULL);
    return g_strdupv((char *[]){"/bin/sh", "-c", script, NULL});
}

char **run_texts(const Workload *workload, char *const *level_env, const char *const *commands)
{
    char **texts = words_concat(commands, NULL);
    const char *const around[] = {workload->prepare, workload->serve, workload->ready};
    for (gsize i = 0; i < G_N_ELEMENTS(around); i++)
        words_add(&texts, around[i], NULL);
    g_auto(GStrv) settings = words_concat(WORDS(workload->env), WORDS(level_env));
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit_set(*setting, "=:", -1);
        words_take(&texts, words_join(WORDS(parts + 1)));
    }
    return texts;
}

char *run_setup_reading(const Workload *workload)
{
    return pattern_replace(">+ *[^\\s;&|]+", workload->setup ? workload->setup : "", "");
}

char *run_describe(const Workload *workload, char *const *level_env)
{
    const char *const parts[] = {workload->setup, workload->prepare, workload->serve,
                                 workload->ready};
    g_auto(GStrv) words = words_concat(WORDS(workload->env), NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        words_append(&words, parts[i] ? parts[i] : "");
    words_extend(&words, WORDS(level_env));
    return words_join(WORDS(words));
}

const char *run_ready_command(const Workload *workload)
{
    return workload->ready
               ? workload->ready
               : "grep -qs \":$(printf %04X {port}) [0:]* 0A\" /proc/net/tcp /proc/net/tcp6";
}

gboolean run_uses_data(const Workload *workload)
{
    return workload->setup || workload_mentions(workload, "{data}");
}
