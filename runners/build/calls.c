#include "runners/build/calls.h"

#include "matrix/words.h"

#include <string.h>

static void call_free(gpointer data)
{
    Call *call = data;
    g_free(call->folder);
    g_strfreev(call->argv);
    g_free(call->messages);
    g_free(call);
}

GPtrArray *calls_new(void)
{
    return g_ptr_array_new_with_free_func(call_free);
}

void calls_add(GPtrArray *calls, const char *folder, const char *const *argv, const char *messages)
{
    const Call call = {g_strdup(folder), g_strdupv((char **)argv), g_strdup(messages)};
    g_ptr_array_add(calls, g_memdup2(&call, sizeof call));
}

GPtrArray *calls_of_build(const Build *build)
{
    GPtrArray *calls = calls_new();
    for (guint i = 0; i < build->steps->len; i++) {
        const BuildStep *step = build->steps->pdata[i];
        if (step->stage == STAGE_COMPILE || step->stage == STAGE_LINK)
            calls_add(calls, build->recipe->workload->root, WORDS(step->argv), "");
    }
    return calls;
}

gboolean call_links(const Call *call)
{
    for (char **word = call->argv; *word; word++)
        if (g_strv_contains((const char *[]){"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL},
                            *word))
            return FALSE;
    return TRUE;
}

static gboolean names_output(const char *option)
{
    return g_strv_contains((const char *[]){"-o", "-MF", "-MT", "-MQ", NULL}, option);
}

gboolean call_is_source(const Call *call, char *const *word)
{
    return word > call->argv && **word != '-' && source_language(*word) != LANGUAGE_NONE &&
           !names_output(word[-1]) &&
           !g_strv_contains((const char *[]){"-include", "-imacros", "-dumpbase", "-D", NULL},
                            word[-1]);
}

char *call_output(const Call *call)
{
    const char *output = NULL;
    for (char **word = call->argv; *word; word++)
        if (g_str_has_prefix(*word, "-o") &&
            (word == call->argv || strcmp(word[-1], "-Xlinker") != 0))
            output = (*word)[2] ? *word + 2 : word[1];
    return output ? g_canonicalize_filename(output, call->folder) : NULL;
}

GStrvBuilder *call_variation(const Call *call, const char *source)
{
    GStrvBuilder *argv = g_strv_builder_new();
    for (char **word = call->argv; *word; word++) {
        const gboolean names_map =
            strcmp(*word, "-Xlinker") == 0 && word[1] && g_str_has_prefix(word[1], "-Map=");
        if ((names_output(*word) || names_map) && word[1])
            word++;
        else if (!g_str_has_prefix(*word, "-o") && !g_str_has_prefix(*word, "-M") &&
                 !g_str_has_prefix(*word, "-Wp,-M") && !g_str_has_prefix(*word, "-save-temps") &&
                 (!source || !call_is_source(call, word) || strcmp(*word, source) == 0))
            g_strv_builder_add(argv, *word);
    }
    return argv;
}
