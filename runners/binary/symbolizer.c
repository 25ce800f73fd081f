#include "runners/binary/symbolizer.h"

#include "runners/binary/names.h"

typedef struct {
    GArray *rows;
    GHashTable *index;           // a row's identity to its position, plus one
    GHashTable *sampled_origins; // of the current object
} Profile;

static void add_row(Profile *profile, const ProfileRow *row)
{
    char *identity = g_strdup_printf(
        "%p %p %p %p %p %d %d", (void *)row->object, (void *)row->symbol, (void *)row->host_file,
        (void *)row->function, (void *)row->file, row->cold, row->in_program);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(profile->index, identity));
    if (position)
        g_array_index(profile->rows, ProfileRow, position - 1).samples += row->samples;
    else
        position = g_array_append_vals(profile->rows, row, 1)->len;
    g_hash_table_insert(profile->index, identity, GUINT_TO_POINTER(position));
}

static void add_hit(Profile *profile, Object *object, const Hit *hit)
{
    const Symbol *symbol = NULL;
    const guint64 address = object_locate(object, hit->offset, &symbol);
    ProfileRow row = object_describe(object, symbol, address);
    row.samples = hit->samples;
    add_row(profile, &row);
    if (symbol && object->is_program)
        g_hash_table_add(profile->sampled_origins, name_origin(symbol->name));
}

// A clone that drew no sample is still a clone.
static void add_other_bodies(Profile *profile, Object *object)
{
    if (g_hash_table_size(profile->sampled_origins) == 0)
        return;
    const GArray *symbols = image_symbols(object->image);
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        g_autofree char *origin = name_origin(symbol->name);
        if (!g_hash_table_contains(profile->sampled_origins, origin))
            continue;
        ProfileRow row = object_describe(object, symbol, symbol->span.start);
        row.function = row.host;
        row.file = row.host_file;
        row.inlined = FALSE;
        add_row(profile, &row);
    }
}

GArray *symbolize_hits(const GArray *hits, const Program *program)
{
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Profile profile = {g_array_new(FALSE, FALSE, sizeof(ProfileRow)), index, origins};
    for (guint i = 0; i < hits->len;) {
        const char *path = g_array_index(hits, Hit, i).path;
        g_autoptr(Object) object = object_open(path, program);
        for (; i < hits->len && g_array_index(hits, Hit, i).path == path; i++)
            add_hit(&profile, object, &g_array_index(hits, Hit, i));
        add_other_bodies(&profile, object);
        g_hash_table_remove_all(origins);
    }
    return profile.rows;
}
