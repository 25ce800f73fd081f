// Format 2 kept the value of every variable that a project's scripts name. Format 3 keeps only
// those of listed variables, so the others are taken out of every column that may quote them.
#include "matrix/store/migrate.h"

#include "matrix/store/rows.h"
#include "matrix/variables.h"
#include "matrix/words.h"

#include <string.h>

// As SQL functions, which collect the unlisted settings that they remove.
static void split_environment(sqlite3_context *context, sqlite3_value *stored, gboolean for_listed)
{
    char ***removed = sqlite3_user_data(context);
    const char *blob = sqlite3_value_blob(stored);
    g_auto(GStrv) settings = words_of_block(blob, (gsize)sqlite3_value_bytes(stored));
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **setting = settings; *setting; setting++) {
        g_autofree char *name = setting_name(*setting);
        const gboolean is_listed = variable_is_listed(name);
        if (is_listed && for_listed)
            g_string_append_printf(kept, "%s%c", *setting, '\0');
        if (!is_listed && !for_listed)
            g_string_append_printf(kept, "%s=%c", name, '\0');
        if (!is_listed && !g_strv_contains(WORDS(*removed), *setting))
            words_append(removed, *setting);
    }
    sqlite3_result_blob(context, kept->str, (int)kept->len, SQLITE_TRANSIENT);
}

static void listed_settings(sqlite3_context *context, int count G_GNUC_UNUSED,
                            sqlite3_value **values)
{
    split_environment(context, values[0], TRUE);
}

// With empty digests, which match no value.
static void unlisted_names(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **values)
{
    split_environment(context, values[0], FALSE);
}

// A cell's commands begin with "export A=1; export B=2\n".
static void without_exports(sqlite3_context *context, int count G_GNUC_UNUSED,
                            sqlite3_value **values)
{
    char ***removed = sqlite3_user_data(context);
    GString *commands = g_string_new((const char *)sqlite3_value_text(values[0]));
    for (char **setting = *removed; *setting; setting++) {
        g_autofree char *name = setting_name(*setting);
        g_autofree char *value = word_quote(*setting + strlen(name) + 1);
        g_autofree char *first = g_strdup_printf("export %s=%s; ", name, value);
        g_autofree char *last = g_strdup_printf("export %s=%s\n", name, value);
        g_autofree char *after_others = g_strconcat("; ", last, NULL);
        g_string_replace(commands, first, "", 1);
        g_string_replace(commands, after_others, "\n", 1);
        g_string_replace(commands, last, "", 1);
    }
    sqlite3_result_text(context, g_string_free(commands, FALSE), -1, g_free);
}

static void masked_output(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    char ***removed = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, variables_mask(text, WORDS(*removed)), -1, g_free);
}

static void masked_code(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    char ***removed = sqlite3_user_data(context);
    const char *code = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, variables_mask_code(code, WORDS(*removed)), -1, g_free);
}

static void append_update(GString *sql, const char *table, const char *column, const char *function)
{
    g_string_append_printf(sql, "UPDATE %s SET \"%s\" = %s(\"%s\") WHERE \"%s\" IS NOT NULL;",
                           table, column, function, column, column);
}

// Format 2 also kept all of these in a culprit's `detail`, which now has only a commit's subject.
static void append_culprit_updates(GString *sql)
{
    static const char *const columns[][2] = {{"flags", "implied_by"},
                                             {"cure", "equivalent"},
                                             {"pass", "disabled_by"},
                                             {"profile", "file"},
                                             {"compilers", "versions"}};
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(
            sql,
            "UPDATE culprits SET %s = detail, detail = NULL WHERE (run, workload, search) IN "
            "(SELECT run, workload, number FROM searches WHERE kind = '%s');",
            columns[i][1], columns[i][0]);
}

gboolean migrate_to_format_3(sqlite3 *db)
{
    static const struct {
        const char *name;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {{"listed_settings", listed_settings},
                     {"unlisted_names", unlisted_names},
                     {"without_exports", without_exports},
                     {"masked_output", masked_output},
                     {"masked_code", masked_code}};
    g_auto(GStrv) removed = g_new0(char *, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
        sqlite3_create_function(db, functions[i].name, 1, SQLITE_UTF8, (void *)&removed,
                                functions[i].call, NULL, NULL);
    g_autoptr(GString) sql = g_string_new(
        "UPDATE recipes SET environment = listed_settings(environment), "
        "variable_digests = unlisted_names(environment) WHERE environment IS NOT NULL;");
    append_culprit_updates(sql);
    append_update(sql, "outcomes", "commands", "without_exports");
    append_update(sql, "reductions", "text", "masked_code");
    append_update(sql, "reductions", "base_command", "masked_output");
    append_update(sql, "reductions", "cell_command", "masked_output");
    for (const Table *table = tables; table < tables + TABLE_COUNT; table++)
        for (const Field *field = table->fields; field->name; field++)
            if (field->quotes_output)
                append_update(sql, table->name, field->name, "masked_output");
    return sqlite3_exec(db, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}
