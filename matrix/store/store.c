#include "matrix/store/store.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/store/migrate.h"
#include "matrix/store/rows.h"
#include "matrix/variables.h"
#include "matrix/words.h"

enum { APPLICATION_ID = 0x6f70746d /* "optm" */, BUSY_TIMEOUT_MS = 30000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

struct Store {
    char *path;
    sqlite3 *db;
    sqlite3_stmt *inserts[TABLE_COUNT];
    gboolean writing;
    gint64 run;
    Results *results;
    Store *tried;  // or NULL
    char *failure; // the first since the last commit
};

static gboolean fail_sqlite(const Store *store, GError **error)
{
    const int code = sqlite3_errcode(store->db);
    const gboolean bad_file =
        code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR;
    return fail_as(error, bad_file ? ERROR_INPUT : ERROR_SYSTEM, "%s: %s", store->path,
                   sqlite3_errmsg(store->db));
}

static gboolean execute(const Store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(store, error);
}

// -1 when the query fails.
static gint64 query_number(const Store *store, const char *sql)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK ||
        sqlite3_step(statement) != SQLITE_ROW)
        return -1;
    return sqlite3_column_int64(statement, 0);
}

// `format` is the database's own; 0 for an empty one.
static gboolean bring_up_to_date(const Store *store, int format, GError **error)
{
    static gboolean (*const steps[STORE_FORMAT])(sqlite3 * db) = {
        [1] = migrate_to_format_2, [2] = migrate_to_format_3};
    gboolean ok = execute(store, "BEGIN IMMEDIATE", NULL);
    g_autofree char *missing = rows_missing_schema(store->db);
    ok = ok && execute(store, missing, NULL);
    for (; ok && format > 0 && format < STORE_FORMAT; format++)
        ok = steps[format](store->db);
    g_autofree char *seal =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                        APPLICATION_ID, STORE_FORMAT);
    return ok ? execute(store, seal, error) : fail_sqlite(store, error);
}

// Replaces every page of the store's database, in one transaction.
static gboolean copy_from(const Store *store, sqlite3 *from, GError **error)
{
    sqlite3_backup *copy = sqlite3_backup_init(store->db, "main", from, "main");
    const gboolean copied = copy && sqlite3_backup_step(copy, -1) == SQLITE_DONE;
    sqlite3_backup_finish(copy);
    return copied || fail_sqlite(store, error);
}

// Migrates a copy in memory. A writer then packs the copy and puts it in the file's place, so that
// nothing that the migration removed is left in a free page.
static gboolean migrate_store(Store *store, StoreMode mode, int format, GError **error)
{
    g_debug("migrating %s from format %d to %d%s", store->path, format, STORE_FORMAT,
            mode == STORE_READ ? ", in memory" : "");
    g_autoptr(sqlite3) file = store->db;
    sqlite3_open(":memory:", &store->db);
    if (!copy_from(store, file, error) || !bring_up_to_date(store, format, error))
        return FALSE;
    if (mode == STORE_READ)
        return TRUE;
    if (!execute(store, "PRAGMA temp_store = MEMORY; VACUUM", error))
        return FALSE;
    g_autoptr(sqlite3) migrated = store->db;
    store->db = g_steal_pointer(&file);
    return copy_from(store, migrated, error);
}

// Those of searches and of Slurm tasks hold the same values. One that cannot be opened says so
// when it is next used.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders.
static void migrate_inner_stores(const char *folder)
{
    g_autofree char *slurm = g_build_filename(folder, "slurm", NULL);
    g_auto(GStrv) folders = NULL;
    words_take(&folders, g_build_filename(folder, "searches", NULL));
    g_autoptr(GDir) tasks = g_dir_open(slurm, 0, NULL);
    for (const char *name; tasks && (name = g_dir_read_name(tasks));)
        words_take(&folders, g_build_filename(slurm, name, NULL));
    for (char **inner = folders; *inner; inner++) {
        g_autofree char *path = g_build_filename(*inner, "results.db", NULL);
        Store *store =
            g_file_test(path, G_FILE_TEST_EXISTS) ? store_open(*inner, STORE_WRITE, NULL) : NULL;
        g_clear_pointer(&store, store_close);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): see above.
static gboolean check_format(Store *store, StoreMode mode, GError **error)
{
    if (!execute(store, "SELECT * FROM sqlite_master", error))
        return FALSE;
    if (mode == STORE_WRITE && query_number(store, "SELECT count(*) FROM sqlite_master") == 0)
        return bring_up_to_date(store, 0, error);
    if (query_number(store, "PRAGMA application_id") != APPLICATION_ID)
        return fail_input(error, "%s is not an optmatrix database", store->path);
    const int format = (int)query_number(store, "PRAGMA user_version");
    if (format > STORE_FORMAT)
        return fail_input(error, "%s has format %d, but this optmatrix reads up to %d; upgrade it",
                          store->path, format, STORE_FORMAT);
    // SQLite would read a column that is not there as its quoted name.
    g_autofree char *missing = rows_missing_schema(store->db);
    if (format == STORE_FORMAT && !*missing)
        return TRUE;
    g_autofree char *folder = g_path_get_dirname(store->path);
    if (mode == STORE_WRITE)
        migrate_inner_stores(folder);
    return migrate_store(store, mode, format, error);
}

// NOLINTNEXTLINE(misc-no-recursion): see above.
Store *store_open(const char *folder, StoreMode mode, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    store->path = g_build_filename(folder, "results.db", NULL);
    if (mode == STORE_READ && !g_file_test(store->path, G_FILE_TEST_IS_REGULAR)) {
        fail_input(error, "'%s' is not a results folder: it has no results.db", folder);
        return NULL;
    }
    // Even a reader asks to write, so that it can roll back what a killed run left half done.
    const int flags = SQLITE_OPEN_READWRITE | (mode == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(store->path, &store->db, flags, NULL) != SQLITE_OK) {
        fail_sqlite(store, error);
        return NULL;
    }
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    if (!check_format(store, mode, error))
        return NULL;
    // WAL commits each reading without a wait for the disk, whose work would disturb the next.
    store->writing = mode == STORE_WRITE;
    if (store->writing)
        execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", NULL);
    return g_steal_pointer(&store);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders.
void store_close(Store *store)
{
    g_clear_pointer(&store->tried, store_close);
    for (int table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(store->inserts[table]);
    // At rest it is one plain file, which can be mailed, or read from a read-only folder.
    if (store->writing) {
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_exec(store->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(store->db);
    RELEASE(store, (results, results_free), failure, path);
    g_free(store);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
void store_load_tried(Store *store)
{
    g_autofree char *folder = g_path_get_dirname(store->path);
    g_autofree char *inner = g_build_filename(folder, STORE_TRIED_FOLDER, NULL);
    g_clear_pointer(&store->tried, store_close);
    store->tried = store_open(inner, STORE_READ, NULL);
    store->results->tried =
        store->tried && store_load_latest(store->tried, NULL) ? store->tried->results : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
static void set_current_run(Store *store, gint64 run)
{
    g_clear_pointer(&store->results, results_free);
    store->results = results_new();
    store->run = run;
    if (run >= store_count_runs(store))
        store_load_tried(store);
}

// The record lives only during the call. FALSE says that the row makes no sense.
typedef gboolean (*RowVisitor)(void *data, TableId table, Place place, const void *record);

// Visits a run's rows of one table, in the order in which they were added.
static gboolean each_row(Store *store, gint64 run, TableId table, RowVisitor visit, void *data,
                         GError **error)
{
    g_autoptr(sqlite3_stmt) select = rows_select(store->db, &tables[table], run);
    if (!select)
        return fail_sqlite(store, error);
    g_autofree void *record = g_malloc0(tables[table].record_size);
    int step = 0;
    while ((step = sqlite3_step(select)) == SQLITE_ROW) {
        Place place = {0};
        const gboolean sound =
            rows_read(select, &tables[table], &place, record) && visit(data, table, place, record);
        rows_clear(&tables[table], record);
        if (!sound)
            return fail_input(error, "%s is damaged: a row of '%s' makes no sense", store->path,
                              tables[table].name);
    }
    return step == SQLITE_DONE || fail_sqlite(store, error);
}

static gboolean load_row(void *results, TableId table, Place place, const void *record)
{
    return results_add(results, table, place, record);
}

guint store_count_runs(const Store *store)
{
    const gint64 latest = query_number(store, "SELECT max(run) FROM runs");
    return (guint)MAX(latest, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): see store_close.
gboolean store_load_latest(Store *store, GError **error)
{
    return store_load_run(store, store_count_runs(store), error);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
gboolean store_load_run(Store *store, guint run, GError **error)
{
    // One transaction, so that a run still being measured is seen at one moment.
    sqlite3_exec(store->db, "BEGIN", NULL, NULL, NULL);
    set_current_run(store, run);
    gboolean ok = run > 0 || fail_input(error, "%s holds no readings yet", store->path);
    for (int table = 0; ok && table < TABLE_COUNT; table++)
        ok = each_row(store, run, (TableId)table, load_row, store->results, error);
    sqlite3_exec(store->db, "COMMIT", NULL, NULL, NULL);
    store->results->grid->baseline = (guint)store->results->run.baseline;
    return ok && (store->results->workloads->len ||
                  fail_input(error, "%s is damaged: it has no workload", store->path));
}

gboolean store_can_resume(Store *store, const char *fingerprint)
{
    char *sql = sqlite3_mprintf(
        "SELECT NOT finished AND fingerprint = %Q FROM runs ORDER BY run DESC", fingerprint);
    const gboolean can = query_number(store, sql) == 1;
    sqlite3_free(sql);
    return can;
}

void store_start_run(Store *store, const RunRecord *run, const Grid *grid)
{
    set_current_run(store, store_count_runs(store) + 1);
    store_put(store, TABLE_RUNS, (Place){0}, run);
    pointers_for_each (const Axis, axis, grid->axes)
        pointers_for_each (const Level, level, axis->levels)
            store_put(store, TABLE_LEVELS, (Place){0},
                      &(LevelRecord){(int)axis_index, axis->name, level->name});
    pointers_for_each (const Cell, cell, grid->cells) {
        g_autoptr(GString) levels = g_string_new(NULL);
        for (guint axis = 0; axis < grid->axes->len; axis++)
            g_string_append_printf(levels, "%s%d", axis ? " " : "", cell->levels[axis]);
        store_put(store, TABLE_CELLS, (Place){0}, &(CellRecord){cell->id, levels->str});
    }
    store->results->grid->baseline = (guint)run->baseline;
}

const Results *store_results(const Store *store)
{
    return store->results;
}

// Replaces each text that quotes output with a masked one, which `texts` then owns.
static void mask_output(const Table *table, void *record, GPtrArray *texts)
{
    for (const Field *field = table->fields; field->name; field++) {
        char **text = G_STRUCT_MEMBER_P(record, field->offset);
        if (!field->quotes_output || !*text)
            continue;
        *text = variables_mask(*text, NULL);
        g_ptr_array_add(texts, *text);
    }
}

void store_put(Store *store, TableId table, Place place, const void *record)
{
    g_autofree void *copy = g_memdup2(record, tables[table].record_size);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    mask_output(&tables[table], copy, texts);
    const gboolean fits = results_add(store->results, table, place, copy);
    g_assert(fits);
    if (store->failure)
        return;
    if (sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "BEGIN", NULL, NULL, NULL);
    if (!store->inserts[table])
        store->inserts[table] = rows_prepare_insert(store->db, &tables[table]);
    if (!store->inserts[table] ||
        !rows_insert(store->inserts[table], &tables[table], store->run, place, copy))
        store->failure = g_strdup(sqlite3_errmsg(store->db));
}

gboolean store_commit(Store *store, GError **error)
{
    if (!store->failure)
        return sqlite3_get_autocommit(store->db) || execute(store, "COMMIT", error);
    execute(store, "ROLLBACK", NULL);
    return fail_as(error, ERROR_SYSTEM, "%s: %s", store->path, store->failure);
}

typedef struct {
    Store *store;
    const GArray *dropped;
} Copy;

static gboolean copy_row(void *data, TableId table, Place place, const void *record)
{
    const Copy *copy = data;
    Place to = place;
    array_for_each (const guint, dropped, copy->dropped) {
        if (tables[table].scope != SCOPE_RUN && *dropped == place.workload)
            return TRUE;
        to.workload -= *dropped < place.workload;
    }
    WorkloadRecord workload;
    if (table == TABLE_WORKLOADS) {
        workload = *(const WorkloadRecord *)record;
        workload.carried = TRUE;
        record = &workload;
    }
    store_put(copy->store, table, to, record);
    return TRUE;
}

gboolean store_copy_run(Store *store, const GArray *dropped, GError **error)
{
    const gint64 from = store->run;
    set_current_run(store, store_count_runs(store) + 1);
    for (TableId table = 0; table < TABLE_COUNT; table++)
        if (!each_row(store, from, table, copy_row, &(Copy){store, dropped}, error))
            return FALSE;
    store->results->grid->baseline = (guint)store->results->run.baseline;
    return TRUE;
}

gboolean store_save_copy(const Store *store, const char *path, GError **error)
{
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", path);
    const gboolean saved = execute(store, sql, error);
    sqlite3_free(sql);
    return saved;
}

typedef struct {
    Store *store;
    guint workload, end; // the task's first entry goes to one, and its further metrics to the other
    const char *node;
    const Results *task;
} Merge;

// What the task has of its whole run is about its machine, which here belongs to the workload.
static void put_on_node(const Merge *merge, Place place, WorkloadRecord workload)
{
    const RunRecord *run = &merge->task->run;
    workload.node = merge->node;
    workload.cpu = run->cpu;
    workload.cpus = run->cpus;
    workload.kernel = run->kernel;
    workload.system = run->system;
    workload.sampler = run->sampler;
    workload.cpu_count = run->cpu_count;
    workload.memory_node = run->memory_node;
    workload.samples_kernel = run->samples_kernel;
    store_put(merge->store, TABLE_WORKLOADS, place, &workload);
    array_for_each (const Condition, condition, merge->task->conditions)
        store_put(merge->store, TABLE_NODE_CONDITIONS, place, condition);
    array_for_each (const EventRecord, event, merge->task->events)
        store_put(merge->store, TABLE_NODE_EVENTS, place, event);
}

static gboolean merge_row(void *data, TableId table, Place place, const void *record)
{
    const Merge *merge = data;
    place.workload = place.workload ? merge->end + place.workload - 1 : merge->workload;
    if (table == TABLE_WORKLOADS)
        put_on_node(merge, place, *(const WorkloadRecord *)record);
    else
        store_put(merge->store, table, place, record);
    return TRUE;
}

gboolean store_merge_workload(Store *store, guint workload, Store *from, const char *node,
                              GError **error)
{
    Merge merge = {store, workload, store->results->workloads->len, node, from->results};
    for (TableId table = 0; table < TABLE_COUNT; table++)
        if (tables[table].scope != SCOPE_RUN &&
            !each_row(from, from->run, table, merge_row, &merge, error))
            return FALSE;
    return TRUE;
}
