// What one build gives up that another keeps, going by their flags. An option that the table does
// not know is never taken to be free.
#pragma once

#include "matrix/options/options.h"

typedef struct {
    guint costs;          // Cost
    const char *sentence; // plain and interned: "-mavx gives up ..."; NULL when it costs nothing
} Price;

// Of building with `flags` in place of `base`; either may be NULL. With `in_project`, both follow
// flags of the project's own that are not known, and may undo them.
Price price_of_flags(const char *const *base, const char *const *flags, gboolean in_project);
// Of adding `more` to `base`.
Price price_of_adding(const char *const *base, const char *const *more, gboolean in_project);
