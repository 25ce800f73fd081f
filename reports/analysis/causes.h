// From many comparisons to few causes. A step is one change of level, such as pgo=off to pgo=on,
// made in every context that the other axes give; a cause is a step with the smallest set of other
// levels that its effect needs.
#pragma once

#include "matrix/stats/assessment.h"

typedef struct {
    guint axis;
    int from, to;
    GPtrArray *comparisons; // Comparison, one for each context
} Step;

typedef enum {
    SHOWS_LOSS,
    SHOWS_LUCKY_LOSS, // slower as built, but only by alignment
    SHOWS_GAIN,
    SHOWS_NOTHING, // the same, or faster only by alignment
    SHOWS_DOUBT,
    SHOWING_COUNT,
} Showing;

typedef struct {
    const Step *step;
    const Comparison *strongest, *smallest;
    guint members;     // comparisons that show it
    GPtrArray *levels; // for each other axis a gboolean for each level; NULL where any will do
    GPtrArray *echoes; // Comparison: the same cause, seen along another step
} Cause;

Showing comparison_showing(const Comparison *comparison);

// Whether `other` is shown to have less than a third of the effect of `strongest`.
gboolean comparison_is_much_smaller(const Comparison *strongest, const Comparison *other);
// Whether `other` shows what `strongest` does, and is not much smaller.
gboolean comparison_shares_cause(const Comparison *strongest, const Comparison *other);

// Step, by axis and level. They borrow from `assessment`, and causes borrow from them.
GPtrArray *steps_find(const Assessment *assessment);
// Cause, strongest first, one for each cause however many steps reveal it.
GPtrArray *causes_find(const Assessment *assessment, const GPtrArray *steps, Showing showing);
// Cause: exactly where one step shows something, of whatever size. NULL when that is too scattered
// to put into words.
GPtrArray *causes_outline(const Assessment *assessment, const Step *step, Showing showing);
