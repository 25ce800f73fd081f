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

gboolean migrate(sqlite3 *db, int format)
{
    if (format == 0)
        return complete_schema(db);
    return complete_schema(db) && (format >= 2 || migrate_to_format_2(db)) &&
           (format >= 3 || migrate_to_format_3(db));
}
