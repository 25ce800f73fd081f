// The steps that bring a database of any released format up to STORE_FORMAT.
//
// What matrix/results/tables.c describes and the database lacks is added, as empty tables and NULL
// columns. Then each later format's step fills in what can be worked out from the old rows.
#pragma once

#include <glib.h>
#include <sqlite3.h>

enum { STORE_FORMAT = 3 };

// A file each. They run in the caller's transaction.
gboolean migrate_to_format_2(sqlite3 *db);
gboolean migrate_to_format_3(sqlite3 *db);
