// Robust summaries of a sample, and Student's t.
#pragma once

#include <glib.h>

typedef struct {
    guint count, freedom;
    double mean;  // trimmed; NAN for no values
    double error; // its standard error; NAN for fewer than two
} Estimate;

GArray *values_new(void);
void values_sort(GArray *values);
// These two sort `values`, which are doubles.
double values_median(GArray *values);
// The spread is taken to be at least `resolution`: equal readings of a coarse count prove little.
Estimate values_estimate(GArray *values, double resolution);
// The mean of several groups' estimates. Its error comes from the noise within the groups, and not
// from how they differ. Its count is the smallest group's.
Estimate estimates_average(const Estimate *groups, guint count);

// The t that is exceeded in size with probability `alpha`.
double student_critical(double alpha, guint freedom);
