// A profile gives only shares. To say which function grew, two cells' profiles must be scaled to
// the same work, and a program that times itself need not do the same work in both.
#pragma once

#include "matrix/stats/assessment.h"

typedef struct {
    double ratio;       // of the times that the two profiles stand for; NAN if they are not alike
    gboolean by_figure; // the ratio is the metric's, and not that of the runs' CPU times
    gboolean is_mixed;  // the profiles also hold what other metrics measure
} WorkScale;

// The part of a cell's time that its profile accounts for: not sleep, nor a kernel unsampled.
double work_profiled_part(const Assessment *assessment, guint cell);
// Whether the cell's profile has the time that it spent in the kernel.
gboolean work_samples_kernel(const Assessment *assessment, guint cell);
WorkScale work_scale(const Assessment *assessment, const Comparison *comparison);

// False when the scale is only a guess, so that no function's time is known.
static inline gboolean work_scale_gives_times(WorkScale scale)
{
    return !(scale.is_mixed && scale.by_figure);
}
