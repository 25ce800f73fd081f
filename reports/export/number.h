#pragma once

#include <jansson.h>
#include <math.h>

// What could not be measured is null.
static inline json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}
