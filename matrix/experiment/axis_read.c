#include "matrix/experiment/axis_read.h"

#include "matrix/error.h"
#include "matrix/experiment/run.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

// Spelled as for GCC, or as a user of Clang would; each compiler family translates.
static const struct {
    const char *axis, *level, *flags;
} built_in[] = {
    {"lto", "off", ""},
    {"lto", "on", "-flto"},
    {"lto", "thin", "-flto=thin"},
    {"pgo", "off", ""},
    {"pgo", "on", "-fprofile-use"},
    {"pgo", "partial", "-fprofile-use -fprofile-partial-training"},
    {"pgo", "cs", "-fcs-profile-use"},
    {"pgo", "sample", "-fprofile-sample-use"},
    {"bolt", "off", ""},
    {"bolt", "on", "--bolt"},
    {"linker", "bfd", "-fuse-ld=bfd"},
    {"linker", "gold", "-fuse-ld=gold"},
    {"linker", "lld", "-fuse-ld=lld"},
    {"linker", "mold", "-fuse-ld=mold"},
    {"aliasing", "strict", "-fstrict-aliasing"},
    {"aliasing", "relaxed", "-fno-strict-aliasing"},
};

static gboolean set_flags(Level *level, const char *text, GError **error)
{
    g_strfreev(level->flags);
    level->flags = words_split(text, error);
    return level->flags && flags_check(WORDS(level->flags), error);
}

static gboolean refuse_bare_word(const Axis *axis, const Level *level, GError **error)
{
    static const char *const axes[] = {"compiler", "lto",      "pgo",      "bolt",
                                       "linker",   "aliasing", "revision", NULL};
    const char *nearest = word_nearest(axis->name, axes);
    if (nearest)
        return fail_input(error, "unknown axis '%s'; did you mean '%s'?", axis->name, nearest);
    return fail_input(error,
                      "level '%s' of axis '%s' is not a flag; to name a level, write "
                      "( { name = \"%s\"; flags = \"...\"; }, ... )",
                      level->name, axis->name, level->name);
}

// Gives a level that is only a name its meaning.
static gboolean interpret_name(const Axis *axis, Level *level, GError **error)
{
    if (strcmp(axis->name, "compiler") == 0)
        return level_set_command(level, level->name, error);

    // These names were free for users' own axes, whose levels are flags, in the first release.
    const gboolean is_users_own =
        g_strv_contains((const char *[]){"bolt", "linker", "revision", NULL}, axis->name) &&
        pattern_matches("(?-m)^[\\s'\"]*([-@](?!$|[{~^])|$)", level->name);
    if (strcmp(axis->name, "revision") == 0 && !is_users_own) {
        level->revision = g_strdup(level->name);
        return TRUE;
    }

    const char *known[G_N_ELEMENTS(built_in) + 1] = {NULL};
    gsize count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(built_in); i++) {
        if (strcmp(built_in[i].axis, axis->name) != 0)
            continue;
        if (strcmp(built_in[i].level, level->name) == 0) {
            level->checks_linker = strcmp(axis->name, "linker") == 0;
            return set_flags(level, built_in[i].flags, error);
        }
        known[count++] = built_in[i].level;
    }
    if (count && !is_users_own) {
        g_autofree char *advice = word_suggest(level->name, known);
        return fail_input(error, "axis '%s' has no level '%s'; %s", axis->name, level->name,
                          advice);
    }
    if (!set_flags(level, level->name, error))
        return FALSE;
    return !level->flags[0] || strchr("-@", level->flags[0][0]) ||
           refuse_bare_word(axis, level, error);
}

static gboolean read_named_level(Axis *axis, const config_setting_t *group, GError **error)
{
    static const char *const keys[] = {"name", "flags", "compiler", "env", NULL};
    g_autofree char *name = NULL;
    g_autofree char *compiler = NULL;
    g_auto(GStrv) flags = NULL;
    g_auto(GStrv) env = NULL;
    if (!setting_check_group(group, "a level", keys, error) ||
        !setting_string(group, "name", &name, error) ||
        !setting_string(group, "compiler", &compiler, error) ||
        !setting_strings(group, "env", &env, error) ||
        !setting_words(group, "flags", &flags, error))
        return FALSE;
    if (!name || (!flags && !compiler && !env))
        return setting_error(error, group,
                             "a level needs 'name' and 'flags' (\"\" for none), or 'env'");
    for (char **setting = env; setting && *setting; setting++)
        if (!run_check_setting(*setting, error))
            return fail_at(error, setting_origin(setting_place(group, "env")));

    Level *level = axis_add_level(axis, name);
    level->origin = g_strdup(setting_origin(group));
    level->env = g_steal_pointer(&env);
    if (!compiler && strcmp(axis->name, "compiler") == 0)
        compiler = g_strdup(name);
    g_autofree char *flag_text = flags ? words_join(WORDS(flags)) : g_strdup("");
    g_autofree char *command = compiler ? g_strjoin(" ", compiler, flag_text, NULL) : NULL;
    if (command ? !level_set_command(level, command, error) : !set_flags(level, flag_text, error))
        return fail_at(error, level->origin);
    return TRUE;
}

static gboolean read_level(Axis *axis, const config_setting_t *setting, GError **error)
{
    if (config_setting_is_group(setting))
        return read_named_level(axis, setting, error);
    const char *name = config_setting_get_string(setting);
    if (config_setting_type(setting) == CONFIG_TYPE_BOOL)
        name = config_setting_get_bool(setting) ? "on" : "off";
    if (!name)
        return setting_error(error, setting,
                             "the levels of axis '%s' must be strings, as in [\"off\", \"on\"]",
                             axis->name);
    Level *level =
        axis_add_level(axis, strcmp(axis->name, "revision") == 0 ? name : axis_plain_level(name));
    level->origin = g_strdup(setting_origin(setting));
    return interpret_name(axis, level, error) || fail_at(error, level->origin);
}

Axis *axis_read(const config_setting_t *setting, GError **error)
{
    g_autoptr(Axis) axis = axis_new(config_setting_name(setting));
    const gboolean is_list = config_setting_is_array(setting) || config_setting_is_list(setting);
    const guint count = is_list ? setting_count(setting) : 1;
    if (count == 0) {
        setting_error(error, setting, "axis '%s' has no levels", axis->name);
        return NULL;
    }
    for (guint i = 0; i < count; i++)
        if (!read_level(axis, is_list ? config_setting_get_elem(setting, i) : setting, error))
            return NULL;
    return axis_check_twins(axis, error) ? g_steal_pointer(&axis) : NULL;
}
