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

typedef struct {
    GPtrArray *all; // Track
    GHashTable *by_name;
} Tracks;

Point point_of(guint column, const Analysis *analysis, Pair pair);
// A bit for each Aspect that is known of both, and differs.
guint points_differences(const Point *a, const Point *b);
// NULL when that column lacks the pair.
const Point *track_in_column(const Track *track, guint column);

static inline Point *track_point(const Track *track, guint index)
{
    return &g_array_index(track->points, Point, index);
}

// Each comparison's ratio in every experiment run of a folder, and where it changed. A point's
// column is the number of its run.

typedef struct {
    guint run;
    const char *started, *cpu;
    gboolean finished;
    guint regressions, failures;
} PastRun;

typedef struct {
    GArray *runs; // PastRun
    Tracks tracks;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

// Runs are added in order.
void history_add(History *history, guint run, const Results *results);

// One experiment from several machines. A point's column is the index of its machine.

// One results folder.
typedef struct {
    char *folder;
    GPtrArray *analyses;
} Machine;

// Borrows `results`.
Machine *machine_new(const char *folder, const Results *results);
void machine_free(Machine *machine);

// The point that matters most: a loss, else room for one, else a gain, else any.
const Point *track_chief(const Track *track);

typedef struct {
    const GPtrArray *machines; // Machine
    Tracks tracks;
    GPtrArray *shared; // the tracks that at least two machines have, the worst regression first
    guint unshared_regressions;
} SideBySide;

// Borrows `machines`. It is an input error when one has nothing in common with the others.
SideBySide *side_by_side_new(const GPtrArray *machines, GError **error);
void side_by_side_free(SideBySide *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideBySide, side_by_side_free)
