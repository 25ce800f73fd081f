#include "runners/search/watch.h"

#include "matrix/diagnosis/profile.h"
#include "matrix/each.h"
#include "matrix/search/extra.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/builds/project/products.h"
#include "runners/process/folder.h"

#define HOT_SHARE 0.1
// Of the loss: more functions are followed until they hold this much.
#define SHARE_TO_FOLLOW 0.7
enum { MOST_FOLLOWED = 32, MOST_UNITS = 12, MOST_UNITS_BY_NAME = 4 };

static GPtrArray *products_of(const Build *build)
{
    GPtrArray *products = build->recipe->workload->build ? products_libraries(build)
                                                         : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_insert(products, 0, products_program(build));
    return products;
}

// A function in the program or one of its own libraries. The strings are interned.
typedef struct {
    const char *product, *name, *origin;
    Span span;
} Body;

static GArray *bodies_of(const Build *build)
{
    GArray *bodies = g_array_new(FALSE, FALSE, sizeof(Body));
    g_autoptr(GPtrArray) products = products_of(build);
    pointers_for_each (const char, product, products) {
        g_autoptr(Image) image = image_open(product);
        if (!image)
            continue;
        array_for_each (const Symbol, symbol, image_symbols(image)) {
            g_autofree char *origin = name_origin(symbol->name);
            const Body body = {g_intern_string(product), g_intern_string(symbol->name),
                               g_intern_string(origin), symbol->span};
            g_array_append_val(bodies, body);
        }
    }
    return bodies;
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

static void add_once(GPtrArray *list, gconstpointer item)
{
    if (!g_ptr_array_find(list, item, NULL))
        g_ptr_array_add(list, (gpointer)item);
}

// Whether the row lies in one of the files or functions that mixing the builds has blamed.
static gboolean is_blamed(const GPtrArray *culprits, const ProfileRow *row)
{
    pointers_for_each (const Culprit, culprit, culprits)
        if (culprit->file ? g_strcmp0(culprit->name, row->symbol) == 0
                          : g_strcmp0(culprit->name, row->host_file) == 0)
            return TRUE;
    return FALSE;
}

// The diagnosed symbols, and then those of the largest other places. Where no function stands out,
// places within the sampling error count too.
static void add_diagnosed(GPtrArray *symbols, const Diagnosis *diagnosis)
{
    g_ptr_array_extend(symbols, diagnosis->symbols, NULL, NULL);
    g_ptr_array_extend(symbols, diagnosis->base_symbols, NULL, NULL);
    double held = 0;
    array_for_each (const LossPlace, place, diagnosis->places) {
        const Site *site = place->site;
        if (held >= SHARE_TO_FOLLOW || symbols->len >= MOST_FOLLOWED)
            break;
        if (diagnosis->function && !site->beyond_noise)
            continue;
        held += place->share;
        add_once(symbols, side_start(&site->cell, 0)->symbol);
        if (site->base.regions->len)
            add_once(symbols, side_start(&site->base, 0)->symbol);
    }
}

// ProfileRow pointers, one for each symbol that holds the loss, the chief first; and then, if
// asked, for each other hot one.
static GPtrArray *rows_of(const Assessment *assessment, Pair pair, const Diagnosis *diagnosis,
                          gboolean with_others)
{
    const WorkloadResults *workload = assessment->workload;
    g_autoptr(GPtrArray) culprits =
        search_culprits(workload, searches_find(workload, &pair, SEARCH_FILES));
    const GArray *profiles[] = {assessment_readings(assessment, pair.cell)->profile,
                                assessment_readings(assessment, pair.base)->profile};
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(profiles); i++) {
        g_autoptr(GPtrArray) hottest = profile_hottest_first(profiles[i]);
        pointers_for_each (ProfileRow, row, hottest) {
            if (!row->in_program || !row->symbol || g_hash_table_contains(by_symbol, row->symbol))
                continue;
            g_hash_table_insert(by_symbol, (gpointer)row->symbol, row);
            if (is_blamed(culprits, row) && symbols->len < MOST_FOLLOWED)
                add_once(symbols, row->symbol);
            if (with_others && (share_of(profiles[0], row->symbol) >= HOT_SHARE ||
                                share_of(profiles[1], row->symbol) >= HOT_SHARE))
                add_once(others, row->symbol);
        }
    }
    if (symbols->len == 0)
        add_diagnosed(symbols, diagnosis);
    if (symbols->len)
        g_ptr_array_extend(symbols, others, NULL, NULL);
    GPtrArray *rows = g_ptr_array_new();
    pointers_for_each (const char, symbol, symbols) {
        gpointer row = NULL;
        if (g_hash_table_steal_extended(by_symbol, symbol, NULL, &row))
            g_ptr_array_add(rows, row);
    }
    return rows;
}

char **watch_names(const Assessment *assessment, Pair pair, const Diagnosis *diagnosis,
                   Build *const *builds, guint *diagnosed)
{
    g_autoptr(GHashTable) origins = word_table_new(NULL);
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        g_autoptr(GArray) bodies = bodies_of(builds[side]);
        array_for_each (const Body, body, bodies)
            g_hash_table_insert(origins, name_readable(body->name), (gpointer)body->origin);
    }
    g_autoptr(GPtrArray) rows = rows_of(assessment, pair, diagnosis, TRUE);
    g_autoptr(GPtrArray) first_rows = rows_of(assessment, pair, diagnosis, FALSE);
    char **names = NULL;
    *diagnosed = 0;
    pointers_for_each (const ProfileRow, row, rows) {
        const char *name = g_hash_table_lookup(origins, row->symbol);
        if (!name || (names && g_strv_contains(WORDS(names), name)))
            continue;
        words_append(&names, name);
        *diagnosed += row_index < first_rows->len;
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
    for (guint i = 0; i < MIN(mentions->len, MOST_UNITS_BY_NAME); i++)
        add_once(units, mentions->pdata[i]);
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
    if (!units_find(replay->units, ((const ProfileRow *)rows->pdata[0])->host_file))
        add_by_name(units, replay, *names);
    pointers_for_each (const ProfileRow, row, rows)
        pointers_for_each (const Unit, unit, replay->units)
            if (units->len < MOST_UNITS && unit_is_file(unit, row->host_file))
                add_once(units, unit);
    return units;
}

char *watch_product(const Build *build, const char *const *names)
{
    g_autoptr(GArray) bodies = bodies_of(build);
    array_for_each (const Body, body, bodies)
        if (names && strcmp(body->origin, *names) == 0)
            return g_strdup(body->product);
    return products_program(build);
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
    pointers_for_each (const char, product, products)
        if (!names)
            add_range(code, product, (Span){0, G_MAXINT64});
    g_autoptr(GArray) bodies = bodies_of(build);
    array_for_each (const Body, body, bodies)
        for (guint i = 0; names && i < count; i++)
            if (strcmp(body->origin, names[i]) == 0)
                add_range(code, body->product, body->span);
    return code;
}
