#include "runners/binary/symbolizer.h"

#include "matrix/each.h"
#include "runners/binary/call_tree.h"
#include "runners/binary/names.h"

typedef struct {
    GArray *rows;
    GHashTable *index;           // a row's identity to its position, plus one
    GHashTable *sampled_symbols; // Symbol, of the program
} Tally;

static void add_row(Tally *tally, const ProfileRow *row)
{
    char *identity =
        g_strdup_printf("%p %p %p %p %p %d %d %p %p %p %p", (void *)row->object,
                        (void *)row->symbol, (void *)row->host_file, (void *)row->function,
                        (void *)row->file, row->cold, row->in_program, (void *)row->callee,
                        (void *)row->callee_object, (void *)row->leaf, (void *)row->leaf_object);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(tally->index, identity));
    if (position)
        g_array_index(tally->rows, ProfileRow, position - 1).samples += row->samples;
    else
        position = g_array_append_vals(tally->rows, row, 1)->len;
    g_hash_table_insert(tally->index, identity, GUINT_TO_POINTER(position));
}

static void add_hit(Tally *tally, const Objects *objects, const Hit *hit, const Charge *charge)
{
    const CodePlace place = charge->place;
    ProfileRow row = object_describe(place.object, place.address, charge->calls_out);
    row.samples = hit->samples;
    if (charge->callee) {
        const CodePlace leaf = objects_locate(objects, hit->frames[0]);
        row.callee = charge->callee;
        row.callee_object = charge->callee_object;
        row.leaf = object_describe(leaf.object, leaf.address, FALSE).symbol;
        row.leaf_object = leaf.object->name;
    }
    add_row(tally, &row);
    g_hash_table_add(tally->sampled_symbols, (gpointer)object_symbol(place.object, place.address));
}

// A clone that drew no sample is still a clone.
static void add_other_bodies(Tally *tally, Object *object)
{
    const GArray *symbols = image_symbols(object->image);
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < symbols->len; i++)
        if (g_hash_table_contains(tally->sampled_symbols, &g_array_index(symbols, Symbol, i)))
            g_hash_table_add(origins, name_origin(g_array_index(symbols, Symbol, i).name));
    for (guint i = 0; i < symbols->len && g_hash_table_size(origins); i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        g_autofree char *origin = name_origin(symbol->name);
        if (!g_hash_table_contains(origins, origin))
            continue;
        ProfileRow row = object_describe(object, symbol->span.start, FALSE);
        row.function = row.host;
        row.file = row.host_file;
        row.inlined = FALSE;
        add_row(tally, &row);
    }
}

Profile *symbolize_hits(const GPtrArray *hits, const Program *program, gboolean with_calls)
{
    Profile *profile = g_new0(Profile, 1);
    *profile = (Profile){.rows = g_array_new(FALSE, FALSE, sizeof(ProfileRow)),
                         .addresses = g_array_new(FALSE, FALSE, sizeof(AddressSamples)),
                         .paths = g_ptr_array_new()};
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    Tally tally = {profile->rows, index, sampled};
    g_autoptr(Objects) objects = objects_open(hits, program);
    pointers_for_each (const Hit, hit, hits) {
        if (hit->samples == 0)
            continue;
        const Charge charge = objects_charge(objects, hit);
        add_hit(&tally, objects, hit, &charge);
        profile->samples += hit->samples;
        const AddressSamples charged = {charge.place.object->path, charge.place.address,
                                        charge.callee ? 0 : hit->samples,
                                        charge.callee ? hit->samples : 0};
        if (charge.place.object->is_program)
            g_array_append_val(profile->addresses, charged);
    }
    for (guint i = 0; i < objects_all(objects)->len; i++) {
        Object *object = objects_all(objects)->pdata[i];
        if (!object->is_program || !object->image)
            continue;
        add_other_bodies(&tally, object);
        g_ptr_array_add(profile->paths, (gpointer)object->path);
    }
    profile->calls =
        with_calls ? call_tree_new(objects, hits) : g_array_new(FALSE, FALSE, sizeof(CallNode));
    return profile;
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->rows);
    g_array_unref(profile->calls);
    g_array_unref(profile->addresses);
    g_ptr_array_unref(profile->paths);
    g_free(profile);
}
