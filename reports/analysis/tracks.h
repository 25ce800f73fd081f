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
    gboolean is_compared;
    gboolean may_be_loss;
    Status status;                     // the cell's or, where that works, the base's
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

Point point_of(guint column, const Analysis *analysis, Pair pair);
// A bit for each Aspect that is known of both, and differs.
guint points_differences(const Point *a, const Point *b);
// NULL when that column lacks the pair.
const Point *track_in_column(const Track *track, guint column);

static inline Point *track_point(const Track *track, guint index)
{
    return &g_array_index(track->points, Point, index);
}

// The point that matters most: a loss, else room for one, else a gain, else any.
const Point *track_chief(const Track *track);

// A column of a history, which goes by the number of its run.
typedef struct {
    guint run;
    const char *started, *cpu;
    gboolean finished;
    guint regressions, failures;
} PastRun;

// A results folder. Side by side, its column is its index.
typedef struct {
    const char *folder;
    GPtrArray *analyses;
} Machine;

// It has either runs or machines.
typedef struct {
    GPtrArray *all; // Track
    GHashTable *by_name;
    GArray *runs;     // PastRun
    GArray *machines; // Machine
    guint unshared_regressions;
} Tracks;

Tracks *tracks_new(void);
void tracks_free(Tracks *tracks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracks, tracks_free)

// Adds the next experiment run of a folder, and finds where a ratio changed.
void tracks_add_run(Tracks *tracks, guint run, const Results *results);
// Borrows `results`. It has no points until they are set side by side.
void tracks_add_machine(Tracks *tracks, const char *folder, const Results *results);
// Keeps the pairs that at least two machines have, the worst regression first. It is an input error
// when one has nothing in common with the others.
gboolean tracks_set_side_by_side(Tracks *tracks, GError **error);
