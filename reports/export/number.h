#pragma once

#include <jansson.h>
#include <math.h>

// What could not be measured is null.
static inline json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static inline json_t *whole(double value)
{
    return isfinite(value) ? json_integer(llround(value)) : json_null();
}

// Takes `value`. The caller checks `out` for errors.
static inline void write_whole(FILE *out, json_t *value)
{
    (void)json_dumpf(value, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    (void)fputc('\n', out);
    json_decref(value);
}
