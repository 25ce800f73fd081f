// Named numbers in the order they came: seconds by pass, counts by statistic or by event.
#pragma once

#include <glib.h>

// No tool prints this many names. Look-ups are linear, so parsers stop here.
enum { MOST_FIGURES = 4096 };

typedef struct {
    const char *name; // interned
    double value;
} Figure;

GArray *figures_new(void);
// Adds to the figure of that name, if there is one.
void figures_add(GArray *figures, const char *name, double value);
// Borrowed; NULL if absent.
Figure *figures_entry(const GArray *figures, const char *name);
// NAN if absent.
double figures_find(const GArray *figures, const char *name);
double figures_sum(const GArray *figures);
// A copy, largest first and then by name.
GArray *figures_ranked(const GArray *figures);
