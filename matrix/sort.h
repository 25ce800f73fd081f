// Comparison functions for sorting.
#pragma once

#include <glib.h>

// Negative, zero or positive, as `a` is below, equal to or above `b`. Each is read twice.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

enum { RISING = 1, FALLING = -1 };

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a member cannot have them.

// Defines a function that sorts a GArray of Type by one member:
//
//     SORT_KEY(hottest_first, ProfileRow, samples, FALLING)
#define SORT_KEY(name, Type, member, direction)                                                    \
    static int name(gconstpointer a, gconstpointer b)                                              \
    {                                                                                              \
        return (direction)*ORDER(((const Type *)a)->member, ((const Type *)b)->member);            \
    }
// The same for a GPtrArray.
#define POINTER_SORT_KEY(name, Type, member, direction)                                            \
    static int name(gconstpointer a, gconstpointer b)                                              \
    {                                                                                              \
        return (direction)*ORDER((*(Type *const *)a)->member, (*(Type *const *)b)->member);        \
    }

// NOLINTEND(bugprone-macro-parentheses)
