#include "matrix/stats/estimate.h"

#include "matrix/sort.h"

#include <math.h>

SORT_KEY(compare_doubles, double, *item, RISING)

GArray *values_new(void)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(double), 16);
}

void values_sort(GArray *values)
{
    g_array_sort(values, compare_doubles);
}

double values_median(GArray *values)
{
    if (values->len == 0)
        return NAN;
    values_sort(values);
    return (g_array_index(values, double, (values->len - 1) / 2) +
            g_array_index(values, double, values->len / 2)) /
           2;
}

// A quarter from each end, since lockstep's noise is a tight core with long tails. But six values
// are kept: with fewer degrees of freedom no difference could be settled.
static guint trimmed_from_each_end(guint count)
{
    return count < 6 ? 0 : MIN((count - 6) / 2, count / 4);
}

// Tukey and McLaughlin's trimmed mean, whose error comes from the winsorised variance.
Estimate values_estimate(GArray *values, double resolution)
{
    const guint count = values->len, cut = trimmed_from_each_end(count), kept = count - 2 * cut;
    Estimate estimate = {.count = count, .mean = NAN, .error = NAN};
    if (count == 0)
        return estimate;
    values_sort(values);
    const double *sorted = &g_array_index(values, double, 0);
    const double least = sorted[cut], most = sorted[count - 1 - cut];

    double sum = 0, squares = 0;
    for (guint i = cut; i < count - cut; i++)
        sum += sorted[i];
    estimate.mean = sum / kept;
    if (count == 1)
        return estimate;
    const double winsorised_mean = (sum + cut * (least + most)) / count;
    for (guint i = 0; i < count; i++)
        squares += pow(CLAMP(sorted[i], least, most) - winsorised_mean, 2);
    estimate.freedom = kept - 1;
    estimate.error = fmax(sqrt(squares / kept / estimate.freedom), resolution / sqrt(count));
    return estimate;
}

Estimate estimates_average(const Estimate *groups, guint count)
{
    Estimate average = {.count = G_MAXUINT};
    double squares = 0, per_reading = 0;
    for (const Estimate *group = groups; group < groups + count; group++) {
        average.count = MIN(average.count, group->count);
        average.mean += group->mean / count;
        average.freedom += group->freedom;
        squares += group->freedom * group->count * pow(group->error, 2);
        per_reading += 1.0 / group->count;
    }
    average.error = sqrt(squares / average.freedom * per_reading) / count;
    return average;
}

// P(|T| < sqrt(freedom) tan(angle)), by the finite series for a whole number of degrees.
static double central_probability(double angle, guint freedom)
{
    const gboolean odd = freedom % 2 == 1;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1, sum = 0;
    for (guint power = odd ? 1 : 0; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) * 2 / G_PI : sin(angle) * sum;
}

double student_critical(double alpha, guint freedom)
{
    freedom = CLAMP(freedom, 1, 1000);
    double low = 0, high = G_PI / 2;
    for (int halvings = 0; halvings < 44; halvings++) {
        const double middle = (low + high) / 2;
        if (central_probability(middle, freedom) < 1 - alpha)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(high);
}
