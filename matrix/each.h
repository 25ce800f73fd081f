// GLib's arrays and tables: typed loops, and adding without repeats. `item` is a pointer, which the
// loop declares:
//
//     array_for_each (const Trial, trial, cell->trials)
//         total_ns += trial->wall_ns;
//
// `break` and `continue` work as usual. The array is read again at each turn, so it may grow.
#pragma once

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot have them.

// The inner loop runs once, to declare `item`. A `break` leaves its flag set, which ends the outer.
#define FOR_EACH(Type, item, element, first, has_more, step)                                       \
    for (guint item##_index = first, item##_inside = 0; !item##_inside && (has_more); step)        \
        for (Type *item = (item##_inside = 1, element); item##_inside; item##_inside = 0)
#define FORWARDS(Type, item, array, element)                                                       \
    FOR_EACH(Type, item, element, 0, item##_index < (array)->len, item##_index++)

// Over a GArray of Type.
#define array_for_each(Type, item, array)                                                          \
    FORWARDS(Type, item, array, &g_array_index(array, Type, item##_index))
// Over a GPtrArray of pointers to Type.
#define pointers_for_each(Type, item, array)                                                       \
    FORWARDS(Type, item, array, (array)->pdata[item##_index])
// The same from the last to the first. The loop may remove `item`.
#define pointers_for_each_back(Type, item, array)                                                  \
    FOR_EACH(Type, item, (array)->pdata[item##_index], (array)->len, item##_index-- > 0, )

// These two take a new GPtrArray or GStrv, and free it when the loop ends. `item` ends with it.
#define owned_for_each(Type, item, array)                                                          \
    for (g_autoptr(GPtrArray) item##_all = array; item##_all;                                      \
         g_ptr_array_unref(g_steal_pointer(&item##_all)))                                          \
        pointers_for_each (Type, item, item##_all)
#define owned_words_for_each(item, words)                                                          \
    for (g_auto(GStrv) item##_all = words; item##_all; g_strfreev(g_steal_pointer(&item##_all)))   \
        for (char **item##_at = item##_all, *item; (item = *item##_at); item##_at++)
// Over what lies between any of the characters `separators` in `text`, which may be NULL.
#define parts_for_each(part, text, separators)                                                     \
    owned_words_for_each (part, g_strsplit_set((text) ?: "", separators, -1))

// Over a GHashTable, in no order. `key` and `value` are gpointers.
#define table_for_each(key, value, table)                                                          \
    for (GHashTableIter key##_at, *key##_once = &key##_at;                                         \
         key##_once && (g_hash_table_iter_init(key##_once, table), TRUE); key##_once = NULL)       \
        for (gpointer key, value; g_hash_table_iter_next(key##_once, &key, &value);)

// NOLINTEND(bugprone-macro-parentheses)

// Compares addresses, so text must be interned.
static inline void pointers_add_once(GPtrArray *array, const void *item)
{
    if (!g_ptr_array_find(array, item, NULL))
        g_ptr_array_add(array, (gpointer)item);
}

// The index of the record with that key, which is appended if it is the first. `indexes` starts
// empty, is used only for this, and takes `key`.
static inline guint array_enter(GArray *array, GHashTable *indexes, const void *key,
                                const void *record)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, key));
    if (!number)
        number = g_array_append_vals(array, record, 1)->len;
    g_hash_table_insert(indexes, (gpointer)key, GUINT_TO_POINTER(number));
    return number - 1;
}
