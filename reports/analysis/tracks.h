// A pair of cells followed across columns: the runs of a history, or several machines. Workloads
// are matched by name and cells by id. Each column keeps its own verdict: only ratios are set side
// by side, never readings. Text is interned, so tracks outlive the results that they come from.
#pragma once

#include "reports/analysis/analysis.h"

// What can differ between two columns, though the names match.
typedef enum {
    ASPECT_BASE_CODE,
    ASPECT_CELL_CODE,
    ASPECT_COMPILER,
    ASPECT_FLAGS,
    ASPECT_COMMAND,
    ASPECT_CPU,
    ASPECT_THRESHOLD,
    ASPECT_COUNT,
} Aspect;

// What one column has of a pair.
typedef struct {
    guint column;
    Comparison comparison; // only its pair is set unless `is_compared`
    gboolean is_compared, is_lost;
    gboolean may_be_loss;
    Status base_status, cell_status;
    const char *aspects[ASPECT_COUNT]; // NULL where unknown
    int changed_from; // in a history, the earlier point that it is shown to differ from; or
                      // NO_INDEX
} Point;

typedef struct {
    const char *workload, *metric, *base, *cell;
    const char *base_name, *cell_name; // for sentences, in place of those ids
    const char *noun; // of the metric; NULL where the workload's name says it, or it is time
    GArray *points;   // Point, by column
    guint changes;
} Track;

typedef struct {
    GPtrArray *all; // Track
    GHashTable *by_name;
} Tracks;

Tracks tracks_new(void);
void tracks_clear(Tracks *tracks);
// Adds a point to the pair's track, and returns that. Columns are added in order.
Track *tracks_add(Tracks *tracks, guint column, const Analysis *analysis, Pair pair);

Point point_of(guint column, const Analysis *analysis, Pair pair);
// Whether it is known of both, and differs.
gboolean points_differ_in(const Point *a, const Point *b, Aspect aspect);
// NULL when that column lacks the pair.
const Point *track_in_column(const Track *track, guint column);

static inline Point *track_point(const Track *track, guint index)
{
    return &g_array_index(track->points, Point, index);
}
