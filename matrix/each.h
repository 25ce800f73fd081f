// Typed loops over GLib's arrays. `item` is a pointer, which the loop declares:
//
//     array_for_each (const Trial, trial, cell->trials)
//         total_ns += trial->wall_ns;
//
// `break` and `continue` work as usual. The array is read again at each turn, so it may grow.
#pragma once

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot have them.

// The inner loop runs once, to declare `item`. A `break` leaves its flag set, which ends the outer.
#define FOR_EACH(Type, item, array, element)                                                       \
    for (guint item##_index = 0, item##_inside = 0; !item##_inside && item##_index < (array)->len; \
         item##_index++)                                                                           \
        for (Type *item = (item##_inside = 1, element); item##_inside; item##_inside = 0)

// Over a GArray of Type.
#define array_for_each(Type, item, array)                                                          \
    FOR_EACH(Type, item, array, &g_array_index(array, Type, item##_index))
// Over a GPtrArray of pointers to Type.
#define pointers_for_each(Type, item, array)                                                       \
    FOR_EACH(Type, item, array, (array)->pdata[item##_index])

// NOLINTEND(bugprone-macro-parentheses)
