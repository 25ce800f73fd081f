// JSON from C values. Each function takes the JSON that it is given, and the caller owns the
// result.
#pragma once

#include "matrix/each.h"
#include "matrix/experiment/grid.h"
#include "matrix/owner.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

// An object of keys and values by turns, each value converted as its type asks:
//
//     OBJECT("name", name, "seconds", seconds, "cold", json_boolean(is_cold))
//
// NULL text and a number that could not be measured become null. A gboolean is an integer to C.
#define OBJECT(...) object_with(json_object(), RESCAN(MEMBERS(__VA_ARGS__)) NULL)
// Adds those members to `object`, and returns it.
#define WITH(object, ...) object_with(object, RESCAN(MEMBERS(__VA_ARGS__)) NULL)
// Within either, the three members of a ratio and its interval.
#define RATIO(value, ends) "ratio", value, "low", (ends).low, "high", (ends).high

// clang-format off
#define VALUE(value) _Generic((value), double: number, float: number, char *: text_or_null, const char *: text_or_null, \
                              json_t *: as_it_is, default: json_integer)(value)
#define MEMBERS(key, value, ...) key, VALUE(value), __VA_OPT__(MEMBERS_AGAIN NO_ARGUMENTS (__VA_ARGS__))
#define MEMBERS_AGAIN() MEMBERS
// clang-format on

static inline json_t *object_with(json_t *object, ...)
{
    va_list members;
    va_start(members, object);
    for (const char *key; (key = va_arg(members, const char *));)
        json_object_set_new(object, key, va_arg(members, json_t *));
    va_end(members);
    return object;
}

static inline json_t *as_it_is(json_t *value)
{
    return value;
}

static inline json_t *text_or_null(const char *text)
{
    return text ? json_string(text) : json_null();
}

static inline json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static inline json_t *whole(double value)
{
    return isfinite(value) ? json_integer(llround(value)) : json_null();
}

// An array of the cells' ids.
static inline json_t *cell_ids(const Grid *grid, const GArray *cells)
{
    json_t *ids = json_array();
    array_for_each (const guint, cell, cells)
        json_array_append_new(ids, json_string(grid_cell(grid, *cell)->id));
    return ids;
}

// An array of text. `words` may be NULL.
static inline json_t *texts(char *const *words)
{
    json_t *array = json_array();
    for (; words && *words; words++)
        json_array_append_new(array, json_string(*words));
    return array;
}

// The caller checks `out` for errors.
static inline void write_whole(FILE *out, json_t *value)
{
    (void)json_dumpf(value, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    (void)fputc('\n', out);
    json_decref(value);
}
