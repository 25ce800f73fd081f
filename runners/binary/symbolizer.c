#include "runners/binary/symbolizer.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/binary/names.h"

enum { MOST_NODES = 10000, MOST_FRAMES = 128, FEWEST_FRAMES = 2 };

// An array of records that holds each only once.
typedef struct {
    GArray *records;
    GHashTable *index; // for array_enter
} Tally;

static void add_row(const Tally *rows, const ProfileRow *row, guint samples)
{
    char *identity =
        g_strdup_printf("%p %p %p %p %p %d %d %p %p %p %p", (void *)row->object,
                        (void *)row->symbol, (void *)row->host_file, (void *)row->function,
                        (void *)row->file, row->cold, row->in_program, (void *)row->callee,
                        (void *)row->callee_object, (void *)row->leaf, (void *)row->leaf_object);
    const guint position = array_enter(rows->records, rows->index, identity, row);
    g_array_index(rows->records, ProfileRow, position).samples += samples;
}

static ProfileRow row_of(const Objects *objects, const Hit *hit, const Charge *charge)
{
    ProfileRow row =
        object_describe(charge->place.object, charge->place.address, charge->calls_out);
    if (charge->callee) {
        const CodePlace leaf = objects_locate(objects, hit->frames[0]);
        row.callee = charge->callee;
        row.callee_object = charge->callee_object;
        row.leaf = object_describe(leaf.object, leaf.address, FALSE).symbol;
        row.leaf_object = leaf.object->name;
    }
    return row;
}

// A clone that drew no sample is still a clone. `sampled` has the Symbols that drew some.
static void add_other_bodies(const Tally *rows, Object *object, GHashTable *sampled)
{
    const GArray *symbols = image_symbols(object->image);
    g_autoptr(GHashTable) origins = word_table_new(NULL);
    array_for_each (const Symbol, symbol, symbols)
        if (g_hash_table_contains(sampled, symbol))
            g_hash_table_add(origins, name_origin(symbol->name));
    array_for_each (const Symbol, symbol, symbols) {
        g_autofree char *origin = name_origin(symbol->name);
        if (!g_hash_table_contains(origins, origin))
            continue;
        ProfileRow row = object_describe(object, symbol->span.start, FALSE);
        row.function = row.host;
        row.file = row.host_file;
        row.inlined = FALSE;
        add_row(rows, &row, 0);
    }
}

// A function that calls itself is one node.
static int enter_node(const Tally *tree, CallNode node)
{
    const CallNode *caller =
        node.caller < 0 ? NULL : &g_array_index(tree->records, CallNode, node.caller);
    if (caller && caller->function == node.function && caller->file == node.file &&
        caller->object == node.object)
        return node.caller;
    char *identity = g_strdup_printf("%d %d %p %p %p", node.caller, node.inlined,
                                     (void *)node.function, (void *)node.file, (void *)node.object);
    return (int)array_enter(tree->records, tree->index, identity, &node);
}

static int enter_place(const Tally *tree, int caller, CodePlace place, gboolean calls_out)
{
    const GArray *chain = object_chain(place.object, place.address);
    const gboolean own = object_is_own_code(place.object, place.address);
    for (guint i = 0; i <= (own ? chain_owner(chain, calls_out) : 0); i++) {
        const InlineFrame *function = &g_array_index(chain, InlineFrame, i);
        caller = enter_node(tree, (CallNode){caller, function->name, function->file,
                                             place.object->name, own, i > 0, 0});
    }
    return caller;
}

// Of a library, only the function that was called and the one that was running are kept.
static void add_stack(const Tally *tree, Objects *objects, const Hit *hit, guint most_frames)
{
    const Charge charge = objects_charge(objects, hit);
    int node = -1;
    for (guint i = MIN(hit->depth, charge.frame + most_frames); i-- > charge.frame;) {
        const CodePlace place = objects_locate(objects, hit->frames[i]);
        if (i == charge.frame || object_is_own_code(place.object, place.address))
            node = enter_place(tree, node, place, i > charge.frame || charge.calls_out);
    }
    if (charge.by_tail_call)
        node = enter_place(tree, node, charge.place, TRUE);
    if (charge.callee)
        node = enter_node(tree, (CallNode){node, charge.callee, .object = charge.callee_object});
    if (charge.frame > 1)
        node = enter_place(tree, node, objects_locate(objects, hit->frames[0]), FALSE);
    g_array_index(tree->records, CallNode, node).samples += hit->samples;
}

// Fills `nodes` with all stacks as one tree of source functions. Where that would be very large,
// stacks lose their outermost frames.
static void fill_call_tree(GArray *nodes, Objects *objects, const GPtrArray *hits)
{
    for (guint most_frames = MOST_FRAMES;; most_frames /= 2) {
        g_autoptr(GHashTable) index = word_table_new(NULL);
        const Tally tree = {g_array_set_size(nodes, 0), index};
        const guint most_nodes = most_frames > FEWEST_FRAMES ? MOST_NODES : G_MAXUINT;
        pointers_for_each (const Hit, hit, hits)
            if (hit->samples && nodes->len <= most_nodes)
                add_stack(&tree, objects, hit, most_frames);
        if (nodes->len <= most_nodes)
            return;
    }
}

Profile *symbolize_hits(const GPtrArray *hits, const Program *program, gboolean with_calls)
{
    Profile *profile = NEW(Profile, .rows = g_array_new(FALSE, FALSE, sizeof(ProfileRow)),
                           .calls = g_array_new(FALSE, FALSE, sizeof(CallNode)),
                           .addresses = g_array_new(FALSE, FALSE, sizeof(AddressSamples)),
                           .paths = g_ptr_array_new());
    g_autoptr(GHashTable) index = word_table_new(NULL);
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    const Tally rows = {profile->rows, index};
    g_autoptr(Objects) objects = objects_open(hits, program);
    pointers_for_each (const Hit, hit, hits) {
        if (hit->samples == 0)
            continue;
        const Charge charge = objects_charge(objects, hit);
        const ProfileRow row = row_of(objects, hit, &charge);
        add_row(&rows, &row, hit->samples);
        g_hash_table_add(sampled,
                         (gpointer)object_symbol(charge.place.object, charge.place.address));
        profile->samples += hit->samples;
        const guint own = charge.callee ? 0 : hit->samples;
        const AddressSamples charged = {charge.place.object->path, charge.place.address, own,
                                        hit->samples - own};
        if (charge.place.object->is_program)
            g_array_append_val(profile->addresses, charged);
    }
    pointers_for_each (Object, object, objects->all) {
        if (!object->is_program || !object->image)
            continue;
        add_other_bodies(&rows, object, sampled);
        g_ptr_array_add(profile->paths, (gpointer)object->path);
    }
    if (with_calls)
        fill_call_tree(profile->calls, objects, hits);
    return profile;
}
