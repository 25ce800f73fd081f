// Format 2 kept the value of every variable that a project's scripts name. Format 3 keeps only
// those of listed variables, so the others are taken out of every column that may quote them.
#include "matrix/store/migrate.h"

#include "matrix/store/rows.h"
#include "matrix/variables.h"
#include "matrix/words.h"

#include <string.h>

// How a column is rewritten.
typedef enum { KEEP_LISTED, KEEP_UNLISTED_NAMES, DROP_EXPORTS, MASK_OUTPUT, MASK_CODE } Rewrite;

// Adds the unlisted settings to `removed`. Their names get empty digests, which match no value.
static GString *split_environment(char *const *settings, Rewrite rewrite, char ***removed)
{
    GString *kept = g_string_new(NULL);
    for (; *settings; settings++) {
        g_autofree char *name = setting_name(*settings);
        const gboolean is_listed = variable_is_listed(name);
        if (is_listed && rewrite == KEEP_LISTED)
            g_string_append_printf(kept, "%s%c", *settings, '\0');
        if (!is_listed && rewrite == KEEP_UNLISTED_NAMES)
            g_string_append_printf(kept, "%s=%c", name, '\0');
        if (!is_listed && !g_strv_contains(WORDS(*removed), *settings))
            words_append(removed, *settings);
    }
    return kept;
}

// A cell's commands begin with "export A=1; export B=2\n".
static char *drop_exports(const char *text, const char *const *removed)
{
    GString *commands = g_string_new(text);
    for (; *removed; removed++) {
        g_autofree char *name = setting_name(*removed);
        g_autofree char *value = word_quote(*removed + strlen(name) + 1);
        g_autofree char *first = g_strdup_printf("export %s=%s; ", name, value);
        g_autofree char *last = g_strdup_printf("; export %s=%s\n", name, value);
        g_string_replace(commands, first, "", 1);
        g_string_replace(commands, last, "\n", 1);
        g_string_replace(commands, last + strlen("; "), "", 1);
    }
    return g_string_free(commands, FALSE);
}

// The SQL function rewritten(Rewrite, value).
static void rewritten(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    char ***removed = sqlite3_user_data(context);
    const Rewrite rewrite = (Rewrite)sqlite3_value_int(values[0]);
    const char *text = (const char *)sqlite3_value_text(values[1]);
    if (rewrite == DROP_EXPORTS) {
        sqlite3_result_text(context, drop_exports(text, WORDS(*removed)), -1, g_free);
    } else if (rewrite == MASK_OUTPUT) {
        sqlite3_result_text(context, variables_mask(text, WORDS(*removed)), -1, g_free);
    } else if (rewrite == MASK_CODE) {
        sqlite3_result_text(context, variables_mask_code(text, WORDS(*removed)), -1, g_free);
    } else {
        g_auto(GStrv) settings = words_of_block(text, (gsize)sqlite3_value_bytes(values[1]));
        g_autoptr(GString) kept = split_environment(settings, rewrite, removed);
        sqlite3_result_blob(context, kept->str, (int)kept->len, SQLITE_TRANSIENT);
    }
}

static void append_update(GString *sql, const char *table, const char *column, Rewrite rewrite)
{
    g_string_append_printf(sql, "UPDATE %s SET %s = rewritten(%d, %s) WHERE %s IS NOT NULL;", table,
                           column, rewrite, column, column);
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
    g_auto(GStrv) removed = g_new0(char *, 1);
    sqlite3_create_function(db, "rewritten", 2, SQLITE_UTF8, (void *)&removed, rewritten, NULL,
                            NULL);
    g_autoptr(GString) sql = g_string_new("UPDATE recipes SET variable_digests = environment;");
    append_update(sql, "recipes", "environment", KEEP_LISTED);
    append_update(sql, "recipes", "variable_digests", KEEP_UNLISTED_NAMES);
    append_culprit_updates(sql);
    // These two were of flags whose times had passed; what the code did is now the cause's matter.
    for (const char *const *table = (const char *[]){"culprits", "search_steps", NULL}; *table;
         table++)
        g_string_append_printf(
            sql, "UPDATE %s SET ruling = 'proven' WHERE ruling IN ('change-stays', 'code-unseen');",
            *table);
    append_update(sql, "outcomes", "commands", DROP_EXPORTS);
    append_update(sql, "reductions", "text", MASK_CODE);
    append_update(sql, "reductions", "base_command", MASK_OUTPUT);
    append_update(sql, "reductions", "cell_command", MASK_OUTPUT);
    for (const Table *table = tables; table < tables + TABLE_COUNT; table++)
        for (const Field *field = table->fields; field->name; field++)
            if (field->quotes_output)
                append_update(sql, table->name, field->name, MASK_OUTPUT);
    return sqlite3_exec(db, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}
