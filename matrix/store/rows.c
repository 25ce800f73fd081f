#include "matrix/store/rows.h"

#include "matrix/pattern.h"
#include "matrix/words.h"

#include <math.h>

static const char *keys_of(const Table *table)
{
    static const char *const keys[] = {[SCOPE_RUN] = "run",
                                       [SCOPE_WORKLOAD] = "run, workload",
                                       [SCOPE_CELL] = "run, workload, cell"};
    return keys[table->scope];
}

static void append_columns(GString *sql, const Table *table)
{
    g_string_append(sql, keys_of(table));
    for (const Field *field = table->fields; field->name; field++)
        g_string_append_printf(sql, ", \"%s\"", field->name);
}

static void append_definition(GString *sql, const Field *field)
{
    static const char *const types[] = {
        [FIELD_INT] = "INTEGER", [FIELD_INT64] = "INTEGER", [FIELD_DOUBLE] = "REAL",
        [FIELD_TEXT] = "TEXT",   [FIELD_NAMED] = "TEXT",    [FIELD_WORDS] = "BLOB"};
    g_string_append_printf(sql, "\"%s\" %s", field->name, types[field->type]);
    if (field->type == FIELD_NAMED)
        g_string_append_printf(sql, " DEFAULT '%s'", field->names[0]);
}

static gboolean has_column(sqlite3 *db, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(db, NULL, table, column, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

static void append_new_table(GString *sql, const Table *table)
{
    g_autofree char *keys = pattern_replace("\\w+", keys_of(table), "\\0 INTEGER");
    g_string_append_printf(sql, ";CREATE TABLE %s (%s", table->name, keys);
    for (const Field *field = table->fields; field->name; field++)
        append_definition(g_string_append(sql, ", "), field);
    if (table->single)
        g_string_append_printf(sql, ", PRIMARY KEY (%s)", keys_of(table));
    g_string_append_c(sql, ')');
}

char *rows_missing_schema(sqlite3 *db)
{
    GString *sql = g_string_new(NULL);
    for (const Table *table = tables; table < tables + TABLE_COUNT; table++) {
        const gboolean is_new = !has_column(db, table->name, "run");
        if (is_new)
            append_new_table(sql, table);
        for (const Field *field = table->fields; !is_new && field->name; field++)
            if (!has_column(db, table->name, field->name)) {
                g_string_append_printf(sql, ";ALTER TABLE %s ADD COLUMN ", table->name);
                append_definition(sql, field);
            }
    }
    return g_string_free(sql, FALSE);
}

static sqlite3_stmt *prepare(sqlite3 *db, const GString *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(db, sql->str, -1, &statement, NULL);
    return statement;
}

sqlite3_stmt *rows_prepare_insert(sqlite3 *db, const Table *table)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT OR REPLACE INTO %s (", table->name);
    append_columns(sql, table);
    g_string_append(sql, ") VALUES (?");
    for (Scope scope = SCOPE_RUN; scope < table->scope; scope++)
        g_string_append(sql, ", ?");
    for (const Field *field = table->fields; field->name; field++)
        g_string_append(sql, ", ?");
    return prepare(db, g_string_append_c(sql, ')'));
}

static void bind_words(sqlite3_stmt *insert, int column, char *const *words)
{
    g_autoptr(GString) blob = words_to_block(WORDS(words));
    sqlite3_bind_blob(insert, column, words ? blob->str : NULL, (int)blob->len, SQLITE_TRANSIENT);
}

static void bind_field(sqlite3_stmt *insert, int column, const Field *field, const void *record)
{
    const void *value = (const char *)record + field->offset;
    switch (field->type) {
    case FIELD_INT:
        sqlite3_bind_int(insert, column, *(const int *)value);
        break;
    case FIELD_INT64:
        sqlite3_bind_int64(insert, column, *(const gint64 *)value);
        break;
    case FIELD_DOUBLE:
        sqlite3_bind_double(insert, column, *(const double *)value);
        break;
    case FIELD_TEXT:
        sqlite3_bind_text(insert, column, *(const char *const *)value, -1, SQLITE_STATIC);
        break;
    case FIELD_WORDS:
        bind_words(insert, column, *(char **const *)value);
        break;
    case FIELD_NAMED:
        sqlite3_bind_text(insert, column, field->names[*(const int *)value], -1, SQLITE_STATIC);
        break;
    }
}

gboolean rows_insert(sqlite3_stmt *insert, const Table *table, gint64 run, Place place,
                     const void *record)
{
    int column = 1;
    sqlite3_bind_int64(insert, column++, run);
    if (table->scope >= SCOPE_WORKLOAD)
        sqlite3_bind_int64(insert, column++, place.workload);
    if (table->scope >= SCOPE_CELL)
        sqlite3_bind_int64(insert, column++, place.cell);
    for (const Field *field = table->fields; field->name; field++)
        bind_field(insert, column++, field, record);
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK;
}

sqlite3_stmt *rows_select(sqlite3 *db, const Table *table, gint64 run)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    append_columns(sql, table);
    g_string_append_printf(sql, " FROM %s WHERE run = %" G_GINT64_FORMAT " ORDER BY %s",
                           table->name, run, table->single ? keys_of(table) : "rowid");
    return prepare(db, sql);
}

static gboolean read_field(sqlite3_stmt *select, int column, const Field *field, void *record)
{
    void *value = (char *)record + field->offset;
    const gboolean is_null = sqlite3_column_type(select, column) == SQLITE_NULL;
    const char *text =
        field->type >= FIELD_TEXT ? (const char *)sqlite3_column_text(select, column) : NULL;
    switch (field->type) {
    case FIELD_INT:
        *(int *)value = sqlite3_column_int(select, column);
        return TRUE;
    case FIELD_INT64:
        *(gint64 *)value = sqlite3_column_int64(select, column);
        return TRUE;
    case FIELD_DOUBLE:
        *(double *)value = is_null ? NAN : sqlite3_column_double(select, column);
        return TRUE;
    case FIELD_TEXT:
        *(const char **)value = text;
        return TRUE;
    case FIELD_WORDS:
        *(char ***)value =
            is_null ? NULL : words_of_block(text, (gsize)sqlite3_column_bytes(select, column));
        return TRUE;
    case FIELD_NAMED:
        for (int i = 0; field->names[i]; i++)
            if (g_strcmp0(field->names[i], text) == 0) {
                *(int *)value = i;
                return TRUE;
            }
    }
    return FALSE;
}

gboolean rows_read(sqlite3_stmt *select, const Table *table, Place *place, void *record)
{
    int column = 1;
    if (table->scope >= SCOPE_WORKLOAD)
        place->workload = (guint)sqlite3_column_int(select, column++);
    if (table->scope >= SCOPE_CELL)
        place->cell = (guint)sqlite3_column_int(select, column++);
    for (const Field *field = table->fields; field->name; field++)
        if (!read_field(select, column++, field, record))
            return FALSE;
    return TRUE;
}

void rows_clear(const Table *table, void *record)
{
    for (const Field *field = table->fields; field->name; field++)
        if (field->type == FIELD_WORDS)
            g_clear_pointer((char ***)G_STRUCT_MEMBER_P(record, field->offset), g_strfreev);
}
