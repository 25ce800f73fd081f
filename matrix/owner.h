// What a struct owns. It is said once, in the header that has the struct:
//
//     DEFINE_FREE(Object, object_close, chains, (image, image_free))
//
// That defines object_close, and lets g_autoptr(Object) call it. The members are freed in the order
// given, and may be NULL. Text, a GStrv and GLib's containers need only be named; anything else is
// paired with the function that frees it. A `const char *` is borrowed, and does not compile here.
#pragma once

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): types and members cannot have them.

// A Type on the heap, initialised as between braces.
#define NEW(Type, ...) ((Type *)g_memdup2(&(Type){__VA_ARGS__}, sizeof(Type)))

// Frees those members of `*owner`, and leaves them NULL.
#define RELEASE(owner, ...)                                                                        \
    do {                                                                                           \
        RESCAN(RELEASE_EACH(owner, __VA_ARGS__))                                                   \
    } while (0)

#define DEFINE_FREE(Type, name, ...)                                                               \
    static inline void name(Type *owner)                                                           \
    {                                                                                              \
        RELEASE(owner, __VA_ARGS__);                                                               \
        g_free(owner);                                                                             \
    }                                                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, name)

// For a struct that lives on the stack or in an array; g_auto(Type) calls it.
#define DEFINE_CLEAR(Type, name, ...)                                                              \
    static inline void name(Type *owner)                                                           \
    {                                                                                              \
        RELEASE(owner, __VA_ARGS__);                                                               \
    }                                                                                              \
    G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Type, name)

static inline void string_free(GString *string)
{
    g_string_free(string, TRUE);
}

// clang-format off
// A macro cannot call itself, so one that walks a list leaves each next call to a further scan.
#define RESCAN(...) RESCAN_5(RESCAN_5(RESCAN_5(RESCAN_5(RESCAN_5(__VA_ARGS__)))))
#define RESCAN_5(...) RESCAN_1(RESCAN_1(RESCAN_1(RESCAN_1(RESCAN_1(__VA_ARGS__)))))
#define RESCAN_1(...) __VA_ARGS__
#define NO_ARGUMENTS ()

#define RELEASE_EACH(owner, part, ...) RELEASE_ONE(owner, IF_PAIR part, part, USUAL_FREE((owner)->part)); \
    __VA_OPT__(RELEASE_AGAIN NO_ARGUMENTS (owner, __VA_ARGS__))
#define RELEASE_AGAIN() RELEASE_EACH
// This expands only before the brackets of a pair, whose halves then displace the usual ones.
#define IF_PAIR(member, function) ~, member, function
#define RELEASE_ONE(...) RELEASE_WITH(__VA_ARGS__, ~)
#define RELEASE_WITH(owner, mark, member, function, ...) g_clear_pointer(&(owner)->member, function)
#define USUAL_FREE(member) _Generic((member), char *: g_free, char **: g_strfreev, \
    GArray *: g_array_unref, GPtrArray *: g_ptr_array_unref, GHashTable *: g_hash_table_unref, \
    GString *: string_free, GStringChunk *: g_string_chunk_free, GBytes *: g_bytes_unref)
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)
