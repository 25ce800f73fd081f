// SQL for any table of matrix/results/tables.c. NAN and a NULL string are both SQL's NULL.
#pragma once

#include "matrix/results/results.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

// SQL that adds the tables and columns that the database lacks; empty if there are none. Old rows
// read a new column as NULL, NAN, 0 or the first of its names.
char *rows_missing_schema(sqlite3 *db);
sqlite3_stmt *rows_prepare_insert(sqlite3 *db, const Table *table);
gboolean rows_insert(sqlite3_stmt *insert, const Table *table, gint64 run, Place place,
                     const void *record);
// The rows of one run, in the order in which they were added.
sqlite3_stmt *rows_select(sqlite3 *db, const Table *table, gint64 run);
// The record borrows its text from `select` until the next step; rows_clear frees the rest.
gboolean rows_read(sqlite3_stmt *select, const Table *table, Place *place, void *record);
void rows_clear(const Table *table, void *record);
