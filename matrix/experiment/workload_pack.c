// A workload as shell words: keys and values by turns.
#include "matrix/error.h"
#include "matrix/experiment/workload.h"
#include "matrix/words.h"

#include <string.h>

static void pack(GStrvBuilder *words, const char *key, const char *value)
{
    if (value)
        g_strv_builder_add_many(words, key, value, NULL);
}

char *workload_pack(const Workload *workload)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *libs = words_join(WORDS(workload->libs));
    g_autofree char *tolerance = g_strdup_printf("%.17g", workload->tolerance);
    pack(builder, "dir", workload->dir);
    for (char **source = workload->sources; *source; source++)
        pack(builder, "source", *source);
    for (char **command = workload->train; command && *command; command++)
        pack(builder, "train", *command);
    pack(builder, "libs", libs);
    pack(builder, "build", workload->build);
    pack(builder, "exe", workload->exe);
    pack(builder, "run", workload->run_given ? workload->run : NULL);
    pack(builder, "expect", workload->expect);
    pack(builder, "check", workload->check);
    pack(builder, "tolerance", tolerance);
    pack(builder, "unchecked", workload->unchecked ? "" : NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return words_join(WORDS(words));
}

Workload *workload_unpack(const char *name, const char *root, const char *packed, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!packed || !g_shell_parse_argv(packed, NULL, &words, NULL)) {
        fail_input(error, "the results do not say how '%s' was built", name);
        return NULL;
    }
    g_autoptr(Workload) workload = workload_new(name, root);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **key = words; key[0] && key[1]; key += 2) {
        if (strcmp(*key, "source") == 0)
            g_strv_builder_add(builder, key[1]);
        else if (strcmp(*key, "unchecked") == 0)
            workload->unchecked = TRUE;
        else if (!workload_set(workload, *key, key[1], error))
            return NULL;
    }
    g_auto(GStrv) sources = g_strv_builder_end(builder);
    return !*sources || workload_set_sources(workload, WORDS(sources), error)
               ? g_steal_pointer(&workload)
               : NULL;
}

char *workload_packed_value(const char *packed, const char *key)
{
    g_auto(GStrv) words = NULL;
    if (packed && g_shell_parse_argv(packed, NULL, &words, NULL))
        for (char **word = words; word[0] && word[1]; word += 2)
            if (strcmp(*word, key) == 0)
                return g_strdup(word[1]);
    return NULL;
}
