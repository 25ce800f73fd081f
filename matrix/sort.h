// Comparison functions for sorting.
#pragma once

#include <glib.h>

// Negative, zero or positive, as `a` is below, equal to or above `b`. Each is read twice.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

enum { RISING = 1, FALLING = -1 };

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them.

#define DEFINE_ORDER(name, Type, first, second, key, direction)                                    \
    static int name(gconstpointer a, gconstpointer b)                                              \
    {                                                                                              \
        const Type *item = first;                                                                  \
        const __auto_type first_key = key;                                                         \
        item = second;                                                                             \
        const __auto_type second_key = key;                                                        \
        return (direction)*ORDER(first_key, second_key);                                           \
    }

// Defines a function that sorts a GArray of Type by `key`, an expression of the pointer `item`:
//
//     SORT_KEY(hottest_first, ProfileRow, item->samples, FALLING)
#define SORT_KEY(name, Type, key, direction) DEFINE_ORDER(name, Type, a, b, key, direction)
// The same for a GPtrArray.
#define POINTER_SORT_KEY(name, Type, key, direction)                                               \
    DEFINE_ORDER(name, Type, *(Type *const *)a, *(Type *const *)b, key, direction)

// NOLINTEND(bugprone-macro-parentheses)
