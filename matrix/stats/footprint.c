#include "matrix/stats/footprint.h"

#include "matrix/stats/series.h"

#include <math.h>

#define PAGE_BYTES 4096.0
#define START_UP_FAULTS 100.0
#define START_UP_RSS_BYTES 4e6
#define CACHE_BYTES 8e6
#define HEAVY_BYTES 3e5
// Some 800 cache lines, at 50 ns each, for every millisecond of the slice.
#define BYTES_PER_SLICE_SECOND 5e7

double footprint_bytes(const CellResults *cell)
{
    // Faults see a few pages more or less, which the resident set does not; but they miss huge
    // pages, and count again what is freed and touched anew.
    const double rss = series_typical(cell, QUANTITY_RSS);
    const double faulted = (series_typical(cell, QUANTITY_FAULTS) - START_UP_FAULTS) * PAGE_BYTES;
    return fmax(0, fmax(fmin(faulted, rss), rss - START_UP_RSS_BYTES));
}

double footprint_cached_bytes(const CellResults *cell)
{
    return fmin(footprint_bytes(cell), CACHE_BYTES);
}

gboolean footprint_is_heavy(double bytes)
{
    return bytes > HEAVY_BYTES;
}

double footprint_slice_seconds(double cached_bytes)
{
    return cached_bytes / BYTES_PER_SLICE_SECOND;
}
