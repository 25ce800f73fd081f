#include "runners/search/watch.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/builds/project/products.h"
#include "runners/process/folder.h"

#define HOT_SHARE 0.1
// Of the program's samples: the least that makes a file hot, and the most that may lie elsewhere.
#define HOT_FILE_SHARE 0.005
#define MOST_SHARE_ELSEWHERE 0.05
enum { MOST_UNITS = 4 };

static GPtrArray *products_of(const Build *build)
{
    GPtrArray *products = build->recipe->workload->build ? products_libraries(build)
                                                         : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_insert(products, 0, products_program(build));
    return products;
}

static double share_of(const GArray *profile, const char *symbol)
{
    double own = 0, all = 0;
    array_for_each (const ProfileRow, row, profile) {
        all += (double)row->samples;
        own += row->symbol == symbol ? (double)row->samples : 0;
    }
    return own / MAX(all, 1);
}

static gboolean lists(const GPtrArray *symbols, const char *symbol)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)symbols, symbol, g_str_equal, NULL);
}

// ProfileRow pointers, one for each symbol: the diagnosed ones and, if asked, the other hot ones.
static GPtrArray *rows_of(const Assessment *assessment, Pair pair, const Diagnosis *diagnosis,
                          gboolean with_others)
{
    GPtrArray *rows = g_ptr_array_new();
    for (int turn = 0; turn < (with_others ? 4 : 2); turn++) {
        const GArray *profile =
            assessment_readings(assessment, turn % 2 ? pair.base : pair.cell)->profile;
        const GPtrArray *diagnosed = turn % 2 ? diagnosis->base_symbols : diagnosis->symbols;
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        array_for_each (const ProfileRow, row, profile)
            if (row->in_program && row->symbol && g_hash_table_add(seen, (gpointer)row->symbol) &&
                (turn < 2 ? lists(diagnosed, row->symbol)
                          : share_of(profile, row->symbol) >= HOT_SHARE))
                g_ptr_array_add(rows, (gpointer)row);
    }
    return rows;
}

// From each readable name to the function's name for the linker.
static void index_symbols(GHashTable *origins, const Build *build)
{
    g_autoptr(GPtrArray) products = products_of(build);
    for (guint i = 0; i < products->len; i++) {
        g_autoptr(Image) image = image_open(products->pdata[i]);
        const GArray *symbols = image ? image_symbols(image) : NULL;
        for (guint j = 0; symbols && j < symbols->len; j++) {
            const char *name = g_array_index(symbols, Symbol, j).name;
            g_hash_table_insert(origins, name_readable(name), name_origin(name));
        }
    }
}

char **watch_names(const Assessment *assessment, Pair pair, const Diagnosis *diagnosis,
                   Build *const *builds, guint *diagnosed)
{
    if (!diagnosis->function)
        return NULL;
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    index_symbols(origins, builds[0]);
    index_symbols(origins, builds[1]);
    g_autoptr(GPtrArray) rows = rows_of(assessment, pair, diagnosis, TRUE);
    g_autoptr(GPtrArray) first_rows = rows_of(assessment, pair, diagnosis, FALSE);
    char **names = NULL;
    *diagnosed = 0;
    for (guint i = 0; i < rows->len; i++) {
        const char *name = g_hash_table_lookup(origins, ((ProfileRow *)rows->pdata[i])->symbol);
        if (!name || (names && g_strv_contains(WORDS(names), name)))
            continue;
        words_append(&names, name);
        *diagnosed += i < first_rows->len;
    }
    return names;
}

// A function of a header, or one without debug information, is sought in the objects. An object
// that only calls it has its name too, and so does one that is not ELF.
static void add_by_name(GPtrArray *units, const Replay *replay, const char *name)
{
    g_autoptr(GPtrArray) mentions = g_ptr_array_new();
    pointers_for_each (const Unit, unit, replay->units) {
        if (unit->object && !file_contains(unit->object, name))
            continue;
        g_autoptr(Image) image = unit->object ? image_open(unit->object) : NULL;
        const GArray *symbols = image ? image_symbols(image) : NULL;
        guint place = mentions->len;
        for (guint j = 0; symbols && j < symbols->len; j++)
            if (g_str_has_prefix(g_array_index(symbols, Symbol, j).name, name))
                place = 0;
        g_ptr_array_insert(mentions, (gint)place, (gpointer)unit);
    }
    for (guint i = 0; i < MIN(mentions->len, MOST_UNITS); i++)
        if (!g_ptr_array_find(units, mentions->pdata[i], NULL))
            g_ptr_array_add(units, mentions->pdata[i]);
}

GPtrArray *watch_units(const Replay *replay, const Assessment *assessment, Pair pair,
                       const Diagnosis *diagnosis, const char *const *names)
{
    GPtrArray *units = g_ptr_array_new();
    if (!names) {
        g_ptr_array_extend(units, replay->units, NULL, NULL);
        return units;
    }
    // Only under LTO can the flags of another file bear on the function.
    g_autoptr(GPtrArray) rows =
        rows_of(assessment, pair, diagnosis, replay->build->recipe->lto != LTO_OFF);
    gboolean has_first = FALSE;
    for (guint i = 0; i < rows->len; i++)
        for (guint j = 0; j < replay->units->len && units->len < MOST_UNITS; j++) {
            Unit *unit = replay->units->pdata[j];
            if (!unit_is_file(unit, ((ProfileRow *)rows->pdata[i])->host_file))
                continue;
            has_first |= i == 0;
            if (!g_ptr_array_find(units, unit, NULL))
                g_ptr_array_add(units, unit);
        }
    if (!has_first)
        add_by_name(units, replay, *names);
    return units;
}

// Adds the hot files of one profile. Returns the share of its samples whose function is in none.
static double add_hot_units(GPtrArray *units, const Replay *replay, const GArray *profile)
{
    double all = 0, elsewhere = 0;
    array_for_each (const ProfileRow, row, profile)
        all += row->in_program ? (double)row->samples : 0;
    array_for_each (const ProfileRow, row, profile) {
        if (!row->in_program || (double)row->samples < HOT_FILE_SHARE * all)
            continue;
        // Under LTO, code may have been inlined from another unit.
        pointers_for_each (Unit, unit, replay->units)
            if ((unit_is_file(unit, row->host_file) || unit_is_file(unit, row->file)) &&
                !g_ptr_array_find(units, unit, NULL))
                g_ptr_array_add(units, unit);
    }
    array_for_each (const ProfileRow, row, profile)
        if (row->in_program && !units_find(units, row->host_file))
            elsewhere += (double)row->samples;
    return all > 0 ? elsewhere / all : 1;
}

GPtrArray *watch_hot_units(const Replay *replay, const Assessment *assessment, Pair pair)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    const guint cells[] = {pair.cell, pair.base};
    for (gsize i = 0; i < G_N_ELEMENTS(cells); i++)
        if (add_hot_units(units, replay, assessment_readings(assessment, cells[i])->profile) >
            MOST_SHARE_ELSEWHERE)
            return NULL;
    return g_steal_pointer(&units);
}

char *watch_product(const Build *build, const char *const *names)
{
    g_autoptr(GPtrArray) products = products_of(build);
    for (guint i = 0; names && i < products->len; i++) {
        g_autoptr(Image) image = image_open(products->pdata[i]);
        const GArray *symbols = image ? image_symbols(image) : NULL;
        for (guint j = 0; symbols && j < symbols->len; j++) {
            g_autofree char *origin = name_origin(g_array_index(symbols, Symbol, j).name);
            if (strcmp(origin, *names) == 0)
                return g_strdup(products->pdata[i]);
        }
    }
    return g_strdup(products->pdata[0]);
}

static void add_range(Code *code, const char *path, Span span)
{
    g_autofree char *start = g_strdup_printf("--start-address=%" G_GUINT64_FORMAT, span.start);
    g_autofree char *stop = g_strdup_printf("--stop-address=%" G_GUINT64_FORMAT, span.end);
    g_autofree char *listing = child_query(
        (const char *[]){"objdump", "-d", "--no-show-raw-insn", start, stop, path, NULL}, NULL);
    code_add_listing(code, listing ? listing : "", NULL, 0);
}

Code *watch_code(const Build *build, const char *const *names, guint count)
{
    Code *code = code_new();
    g_autoptr(GPtrArray) products = products_of(build);
    for (guint i = 0; i < products->len; i++) {
        g_autoptr(Image) image = names ? image_open(products->pdata[i]) : NULL;
        const GArray *symbols = image ? image_symbols(image) : NULL;
        if (!names)
            add_range(code, products->pdata[i], (Span){0, G_MAXINT64});
        for (guint j = 0; symbols && j < symbols->len; j++) {
            const Symbol *symbol = &g_array_index(symbols, Symbol, j);
            g_autofree char *origin = name_origin(symbol->name);
            for (guint k = 0; k < count; k++)
                if (strcmp(origin, names[k]) == 0)
                    add_range(code, products->pdata[i], symbol->span);
        }
    }
    return code;
}
