#include "matrix/store/migrate.h"

#include "matrix/store/rows.h"

static gboolean has_column(sqlite3 *db, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(db, NULL, table, column, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

static gboolean complete_schema(sqlite3 *db)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (const Table *table = tables; table < tables + TABLE_COUNT; table++) {
        if (!has_column(db, table->name, "run")) {
            rows_append_schema(sql, table);
            continue;
        }
        for (const Field *field = table->fields; field->name; field++)
            if (!has_column(db, table->name, field->name))
                rows_append_new_column(sql, table, field);
    }
    return sqlite3_exec(db, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}

// What each format needs besides its tables and columns.
static gboolean (*const steps[STORE_FORMAT + 1])(sqlite3 *db) = {
    [2] = migrate_to_format_2, [3] = migrate_to_format_3};

gboolean migrate(sqlite3 *db, int format)
{
    gboolean ok = complete_schema(db);
    for (int next = 1; ok && format > 0 && next <= STORE_FORMAT; next++)
        ok = next <= format || !steps[next] || steps[next](db);
    return ok;
}
