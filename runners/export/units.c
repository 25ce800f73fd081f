// The profile of an export, with how each unit was spelled in training; see spell.awk.
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/replay.h"
#include "runners/export/files.h"
#include "runners/process/folder.h"

#include <string.h>

char **export_profile_files(const Export *export)
{
    char **names = g_new0(char *, 1);
    for (char **flag = export->final->compile; *flag; flag++) {
        const char *folder = strstr(*flag, export->planned->folder);
        const char *name = folder ? folder + strlen(export->planned->folder) + 1 : NULL;
        g_autofree char *path = name && name[-1] ? build_path(export->build, name) : NULL;
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            words_append(&names, name);
    }
    return names;
}

static gboolean copy_named_files(const Export *export, const char *profile, GError **error)
{
    owned_words_for_each (name, export_profile_files(export)) {
        g_autofree char *from = build_path(export->build, name);
        g_autofree char *to = g_build_filename(profile, name, NULL);
        if (!file_copy(from, to, error))
            return FALSE;
    }
    const char *given = export->build->recipe->profile;
    g_autofree char *copy = g_build_filename(profile, "given", NULL);
    for (char **flag = export->final->compile; given && *flag; flag++) {
        const char *path = strchr(*flag, '=') ? strchr(*flag, '=') + 1 : "";
        if (g_str_has_prefix(path, given) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return file_copy(path, copy, error);
    }
    return TRUE;
}

// Where GCC looks for the counts of `name` when it is given a folder, which it sets before the
// name. It has taken `prefix` off a relative one.
static char *counts_path(const char *folder, const char *prefix, const char *name)
{
    if (g_path_is_absolute(name))
        return g_strconcat(folder, name, ".gcda", NULL);
    g_autofree char *whole = g_strconcat(prefix, name, NULL);
    g_autofree char *mangled = pattern_replace("(?<=^|/)\\.\\.(?=/)", whole, "^");
    return g_strconcat(folder, "/", g_strdelimit(mangled, "/", '#'), ".gcda", NULL);
}

// `call` has the unit's profile by its -dumpbase. Returns that name.
static char *copy_counts(const Call *call, const char *unit_folder, GError **error)
{
    const char *name = NULL, *folder = NULL;
    for (char **word = call->argv; *word; word++) {
        if (strcmp(*word, "-dumpbase") == 0)
            name = word[1];
        if (g_str_has_prefix(*word, "-fprofile-use="))
            folder = strchr(*word, '=') + 1;
    }
    g_autofree char *here = g_strconcat(call->folder, "/", NULL);
    g_autofree char *beside = g_canonicalize_filename(name, call->folder);
    g_autofree char *from =
        folder ? counts_path(folder, here, name) : g_strconcat(beside, ".gcda", NULL);
    g_autofree char *to = counts_path(unit_folder, "", name);
    g_autofree char *mark = g_build_filename(unit_folder, "untrained", NULL);
    const gboolean ok = g_file_test(from, G_FILE_TEST_EXISTS)
                            ? file_copy(from, to, error)
                            : g_file_set_contents(mark, "", 0, error);
    return ok ? g_strdup(name) : NULL;
}

static gboolean run(ChildSpec spec, const char *what, const Unit *unit, GError **error)
{
    Child child = {0};
    if (!child_run(&child, &spec, error))
        return FALSE;
    g_autofree char *tail = file_read_tail(spec.log_path);
    return child.wait_status == 0 || fail_as(error, ERROR_SYSTEM, "cannot %s %s: %s", what,
                                             unit->source, tail ? tail : "it printed nothing");
}

static void set(char ***environment, const char *name, const char *value)
{
    words_take(environment, g_strconcat(name, "=", value, NULL));
}

static gboolean write_unit(const Export *export, const Replay *replay, guint index,
                           const char *profile, GError **error)
{
    const Unit *unit = replay->units->pdata[index];
    g_autofree char *number = g_strdup_printf("%u", index + 1);
    g_autofree char *folder = g_build_filename(profile, number, NULL);
    g_autofree char *text = g_build_filename(folder, "text", NULL);
    g_autofree char *log = g_build_filename(folder, "log", NULL);
    g_autoptr(Call) call = replay_compile(replay, unit, (const char *[]){"-E", NULL}, text);
    if (!call)
        return fail_input(error,
                          "the profile of %s cannot be moved, since it is tied to where the "
                          "objects lie; use GCC 11 or later",
                          export->build->toolchain->version);
    if (!folder_reset(folder, error))
        return FALSE;
    g_autofree char *counts = export->by_unit ? copy_counts(call, folder, error) : g_strdup("");
    const gboolean marked =
        source_language(unit->source) != LANGUAGE_FORTRAN && !g_str_has_suffix(unit->source, ".s");
    if (!counts || (marked && !run(call_spec(call, log, 0), "preprocess", unit, error)))
        return FALSE;

    const char *output = call_typed_output(unit->call);
    g_auto(GStrv) environment = words_concat((const char *[]){"ACTION=record", NULL}, NULL);
    set(&environment, "B", profile);
    set(&environment, "UNIT", number);
    set(&environment, "SOURCE", unit->source);
    set(&environment, "OUTPUT", output ? output : "");
    set(&environment, "COUNTS", counts);
    set(&environment, "BY_LINE", export->build->recipe->pgo == PGO_SAMPLED ? "yes" : "");
    set(&environment, "HERE", call->folder);
    set(&environment, "OPTMATRIX_TOP", export->top);
    const char *script = embedded("runners/export/spell.awk");
    const gboolean ok = run((ChildSpec){.argv = (const char *[]){"awk", script, NULL},
                                        .environment = WORDS(environment),
                                        .input_path = marked ? text : NULL,
                                        .log_path = log},
                            "list the headers of", unit, error);
    folder_remove(text);
    folder_remove(log);
    return ok;
}

gboolean export_put_profile(const Export *export, GError **error)
{
    if (export->build->recipe->pgo == PGO_OFF)
        return TRUE;
    g_autofree char *profile = g_build_filename(export->outbox->staging, "profile", NULL);
    if (!folder_reset(profile, error) || !copy_named_files(export, profile, error))
        return FALSE;
    g_autoptr(Replay) replay = replay_new(export->build);
    for (guint i = 0; i < replay->units->len; i++)
        if (!write_unit(export, replay, i, profile, error))
            return FALSE;
    return TRUE;
}
