// Format 1 kept a workload's keys and a cell's compiler and flags as shell text. Format 2 has them
// field by field, in `definitions` and `recipes`. It also has the target of a call in a column.
#include "matrix/store/migrate.h"
#include "matrix/store/rows.h"
#include "matrix/words.h"

#include <string.h>

static const char *text_at(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static char **split(const char *text)
{
    char **words = NULL;
    return g_shell_parse_argv(text, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

static void set_key(Workload *workload, const char *key, const char *value)
{
    const struct {
        const char *key;
        char **text;
    } texts[] = {{"dir", &workload->dir},       {"build", &workload->build},
                 {"exe", &workload->exe},       {"run", &workload->run},
                 {"expect", &workload->expect}, {"check", &workload->check}};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (strcmp(key, texts[i].key) == 0) {
            g_free(*texts[i].text);
            *texts[i].text = g_strdup(value);
        }
    workload->run_given |= strcmp(key, "run") == 0;
    workload->unchecked |= strcmp(key, "unchecked") == 0;
    if (strcmp(key, "source") == 0 || strcmp(key, "train") == 0)
        words_append(*key == 's' ? &workload->sources : &workload->train, value);
    if (strcmp(key, "tolerance") == 0)
        workload->tolerance = g_ascii_strtod(value, NULL);
    if (strcmp(key, "libs") == 0) {
        g_strfreev(workload->libs);
        workload->libs = split(value);
    }
}

// The columns that both queries below begin with.
enum { RUN, WORKLOAD, NAME, ROOT, DEFINITION, CELL, COMPILER, COMMAND, EXE, METRIC, ANY_LINKED };

static Workload *workload_of(sqlite3_stmt *row)
{
    Workload *workload = workload_new(text_at(row, NAME), text_at(row, ROOT));
    g_auto(GStrv) words = split(text_at(row, DEFINITION));
    for (char **key = words; key[0] && key[1]; key += 2)
        set_key(workload, key[0], key[1]);
    return workload;
}

static Recipe *recipe_of(sqlite3_stmt *row, const Workload *workload)
{
    const Metric metric = metric_named(text_at(row, METRIC));
    g_auto(GStrv) compiler = split(text_at(row, COMPILER));
    g_auto(GStrv) command = split(text_at(row, COMMAND));
    Recipe *recipe = NEW(Recipe, .workload = workload,
                         .prebuilt = *compiler ? NULL : g_strdup(text_at(row, EXE)),
                         .debug_info = metric.profiles_program,
                         .runs = !metric.runs_compiler || workload->run_given);
    recipe->links = recipe->runs || sqlite3_column_int(row, ANY_LINKED);
    recipe_set_compiler(recipe, *compiler ? WORDS(compiler) : (const char *[]){"cc", NULL});
    recipe_clear_flags(recipe);
    recipe_add_flags(recipe, WORDS(command) + MIN(g_strv_length(compiler), g_strv_length(command)));
    return recipe;
}

static gboolean fill(sqlite3 *db, TableId id, const char *query)
{
    g_autoptr(sqlite3_stmt) insert = rows_prepare_insert(db, &tables[id]);
    g_autoptr(sqlite3_stmt) row = NULL;
    if (!insert || sqlite3_prepare_v2(db, query, -1, &row, NULL) != SQLITE_OK)
        return FALSE;
    int step = 0;
    while ((step = sqlite3_step(row)) == SQLITE_ROW) {
        g_autoptr(Workload) workload = workload_of(row);
        g_autoptr(Recipe) recipe = id == TABLE_RECIPES ? recipe_of(row, workload) : NULL;
        const Place place = {(guint)sqlite3_column_int(row, WORKLOAD),
                             (guint)sqlite3_column_int(row, CELL)};
        if (!rows_insert(insert, &tables[id], sqlite3_column_int64(row, RUN), place,
                         recipe ? (const void *)recipe : workload))
            return FALSE;
    }
    return step == SQLITE_DONE;
}

// objdump wrote "call 1030 <memcpy@plt>", or "call *0x2fe2(%rip) # 4018 <f@GLIBC_2.2.5>". A long
// line was cut short, and may lack its ">".
static const char fill_targets[] =
    "UPDATE instructions SET target = substr(text, instr(text, ' <') + 2, "
    "length(text) - instr(text, ' <') - 1 - (text GLOB '*>')) "
    "WHERE (text GLOB 'call* <*' OR text GLOB '[jb]* <*') AND text NOT GLOB '*+0x*' "
    "AND (text NOT GLOB '*#*' OR text GLOB '*@*')";

gboolean migrate_to_format_2(sqlite3 *db)
{
    return sqlite3_exec(db, fill_targets, NULL, NULL, NULL) == SQLITE_OK &&
           fill(db, TABLE_DEFINITIONS,
                "SELECT run, workload, name, root, definition, 0 FROM workloads "
                "WHERE definition IS NOT NULL") &&
           fill(db, TABLE_RECIPES,
                "SELECT run, workload, w.name, root, definition, cell, compiler, flags, exe, "
                "metric, max(exe IS NOT NULL) OVER (PARTITION BY run, workload) "
                "FROM outcomes JOIN workloads w USING (run, workload) JOIN runs USING (run) "
                "WHERE definition IS NOT NULL");
}
