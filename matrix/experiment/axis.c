#include "matrix/experiment/axis.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"

#include <string.h>

Level *level_new(const char *name)
{
    Level *level = g_new0(Level, 1);
    level->name = g_utf8_make_valid(name, -1);
    level->flags = g_new0(char *, 1);
    return level;
}

Axis *axis_new(const char *name)
{
    Axis *axis = g_new0(Axis, 1);
    axis->name = g_strdup(name);
    axis->levels = g_ptr_array_new_with_free_func((GDestroyNotify)level_free);
    return axis;
}

Level *axis_add_level(Axis *axis, const char *name)
{
    Level *level = level_new(name);
    g_ptr_array_add(axis->levels, level);
    return level;
}

const Level *axis_level(const Axis *axis, guint index)
{
    return axis->levels->pdata[index];
}

static char *level_meaning(const Level *level)
{
    if (level->prebuilt || level->revision)
        return g_strdup(level->name);
    g_autofree char *compiler = level->compiler ? words_join(WORDS(level->compiler)) : NULL;
    g_autofree char *flags = words_join(WORDS(level->flags));
    g_autofree char *env = level->env ? words_join(WORDS(level->env)) : g_strdup("");
    g_autofree char *options = level->options ? words_join(WORDS(level->options)) : g_strdup("");
    return g_strjoin("\n", flags, env, options, compiler, NULL);
}

gboolean axis_check_twins(const Axis *axis, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) meanings = word_table_new(NULL);
    pointers_for_each (const Level, level, axis->levels) {
        if (!g_hash_table_add(names, level->name)) {
            fail_input(error, "%s '%s' is given twice", axis->name, level->name);
            return fail_at(error, level->origin);
        }
        // Twins would double the run time and could only ever differ by noise.
        g_autofree char *meaning = level_meaning(level);
        const char *twin = g_hash_table_lookup(meanings, meaning);
        if (twin) {
            fail_input(error, "'%s' has the same flags as '%s'", level->name, twin);
            return fail_at(error, level->origin);
        }
        g_hash_table_insert(meanings, g_steal_pointer(&meaning), level->name);
    }
    return TRUE;
}

gboolean level_set_command(Level *level, const char *command, GError **error)
{
    g_auto(GStrv) words = words_split(command, error);
    if (!words)
        return FALSE;
    if (!words[0] || words[0][0] == '-')
        return fail_input(error, "'%s' must start with a compiler, as in 'gcc -O2'", command);

    g_auto(GStrv) compiler = g_new0(char *, 1);
    if (strchr(words[0], '=') && !g_file_test(words[0], G_FILE_TEST_EXISTS))
        words_append(&compiler, "env");
    char **word = words;
    for (; *word && !strchr("-@", **word); word++)
        words_append(&compiler, *word);
    g_strfreev(level->compiler);
    level->compiler = g_steal_pointer(&compiler);
    g_strfreev(level->flags);
    level->flags = g_strdupv(word);
    return flags_check(WORDS(level->flags), error);
}

gboolean flags_check(const char *const *flags, GError **error)
{
    static const char *const reserved[] = {"-o", "-c", "-S", "-E", NULL};
    for (; *flags; flags++) {
        if (g_strv_contains(reserved, *flags))
            return fail_input(error, "leave out %s: optmatrix compiles and links by itself",
                              *flags);
        if (g_str_has_prefix(*flags, "-fprofile-generate") ||
            g_str_has_prefix(*flags, "-fprofile-instr-generate"))
            return fail_input(error,
                              "leave out %s: a bare -fprofile-use, or the pgo axis, instruments, "
                              "trains and rebuilds",
                              *flags);
    }
    return TRUE;
}

const char *axis_plain_level(const char *name)
{
    static const char *const spellings[][2] = {
        {"on", "on"},     {"true", "on"},         {"off", "off"},       {"false", "off"},
        {"thin", "thin"}, {"partial", "partial"}, {"strict", "strict"}, {"relaxed", "relaxed"},
        {"cs", "cs"},     {"sample", "sample"},   {"bfd", "bfd"},       {"gold", "gold"},
        {"lld", "lld"},   {"mold", "mold"}};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_ascii_strcasecmp(name, spellings[i][0]) == 0)
            return spellings[i][1];
    return name;
}
