#include "runners/binary/charge.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/binary/names.h"

static Object *find_object(const Objects *objects, const char *path)
{
    pointers_for_each (Object, object, objects->all)
        if (object->path == path)
            return object;
    return NULL;
}

Objects *objects_open(const GPtrArray *hits, const Program *program)
{
    Objects *objects = NEW(Objects, g_ptr_array_new_with_free_func((GDestroyNotify)object_close),
                           word_table_new(g_free));
    // Every file that was mapped is the innermost of some hit.
    pointers_for_each (const Hit, hit, hits)
        if (!find_object(objects, hit->frames[0].path))
            g_ptr_array_add(objects->all, object_open(hit->frames[0].path, program));
    return objects;
}

CodePlace objects_locate(const Objects *objects, Location location)
{
    Object *object = find_object(objects, location.path);
    g_assert(object);
    return (CodePlace){object, object_address(object, location.offset)};
}

// The start of the program's own function that a stub of this name leads to; else no object.
static CodePlace find_export(const Objects *objects, const char *name)
{
    pointers_for_each (Object, object, objects->all) {
        const guint64 address =
            object->is_program && object->image ? linkage_export(object_linkage(object), name) : 0;
        if (address && object_is_own_code(object, address))
            return (CodePlace){object, address};
    }
    return (CodePlace){0};
}

// The name that the caller used is better than the one that the library chose to answer with:
// "memcpy", not "__memmove_avx_unaligned_erms". And a function that ends by jumping out has left
// no frame, so only the call to it shows that it is the one to charge.
static void follow_call(const Objects *objects, Charge *charge, CodePlace inner, const char *stub)
{
    Object *object = charge->place.object;
    const Linkage *linkage = object_linkage(object);
    const guint64 target = linkage_call_target(linkage, charge->place.address + 1);
    const char *name = linkage_stub(linkage, target);
    name = name ? name : linkage_slot(linkage, target);
    if (stub && inner.object == object && g_strcmp0(stub, name) == 0)
        return;

    const CodePlace called = name ? find_export(objects, name) : (CodePlace){object, target};
    if (target && called.object && object_is_own_code(called.object, called.address)) {
        name = stub;
        const guint64 jump = linkage_tail_call(object_linkage(called.object),
                                               object_symbol(called.object, called.address), &name);
        charge->place = (CodePlace){called.object, jump ? jump : called.address};
        charge->by_tail_call = TRUE;
    }
    if (name && !stub && inner.object->image &&
        (inner.object->is_static || linkage_export(object_linkage(inner.object), name)))
        charge->callee = name_interned(name, "");
}

static Charge charge_call(const Objects *objects, CodePlace caller, CodePlace inner,
                          gboolean is_call)
{
    const char *stub = inner.object->image && image_is_stub(inner.object->image, inner.address)
                           ? linkage_stub(object_linkage(inner.object), inner.address)
                           : NULL;
    Charge charge = {.place = caller,
                     .calls_out = is_call,
                     .callee = stub ? name_interned(stub, "@plt")
                                    : object_describe(inner.object, inner.address, FALSE).host,
                     .callee_object = inner.object->name};
    if (is_call)
        follow_call(objects, &charge, inner, stub);
    return charge;
}

// Its time is not its caller's, though it has no name to be charged under.
static gboolean is_stripped(CodePlace place)
{
    return place.object->is_program && place.object->image &&
           !object_symbol(place.object, place.address) &&
           !image_is_stub(place.object->image, place.address);
}

Charge objects_charge(Objects *objects, const Hit *hit)
{
    const CodePlace leaf = objects_locate(objects, hit->frames[0]);
    CodePlace inner = leaf, caller = leaf;
    guint frame = 0;
    while (!object_is_own_code(caller.object, caller.address)) {
        if (is_stripped(caller) || ++frame == hit->depth)
            return (Charge){.place = leaf};
        inner = caller;
        caller = objects_locate(objects, hit->frames[frame]);
    }
    if (frame == 0)
        return (Charge){.place = leaf};

    const Symbol *symbol = object_symbol(inner.object, inner.address);
    char *key = g_strdup_printf("%p %" G_GUINT64_FORMAT " %p %" G_GUINT64_FORMAT,
                                (void *)caller.object, caller.address, (void *)inner.object,
                                symbol ? symbol->span.start : inner.address);
    Charge *known = g_hash_table_lookup(objects->charges, key);
    Charge charge = known ? *known : charge_call(objects, caller, inner, frame >= hit->first_call);
    charge.frame = frame;
    g_hash_table_insert(objects->charges, key, g_memdup2(&charge, sizeof charge));
    return charge;
}
