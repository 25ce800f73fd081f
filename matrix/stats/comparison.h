// A workload's comparisons, and what can be read from them. assessment.h works them out.
#pragma once

#include "matrix/stats/judge.h"
#include "matrix/stats/series.h"

typedef enum {
    SOLO_NOT, // lockstep is in use
    SOLO_ASKED,
    SOLO_SERVER,
    SOLO_EVENT,   // the metric is a count that stopping the program would disturb
    SOLO_PRINTED, // the preloaded clock is not shown to take; figure: cost paused over unpaused
    SOLO_SEVERAL_CPUS,
    SOLO_FIXED_TIME,
    SOLO_LOCKSTEP_BROKE, // the workload's record says how
    SOLO_WAITS,          // figure: the share of wall time
    SOLO_CROWDED,        // likewise, but it may have been preempted
    SOLO_PARALLEL,       // figure: CPU time over wall time
    SOLO_THREADS,        // figure: how many
    SOLO_ESCAPES,        // a process leaves its group, and so cannot be stopped with it
    SOLO_FOOTPRINTS,     // `cell` uses much more memory than `base`; figure: how many bytes
    SOLO_EVICTION,       // figure: CPU time in lockstep over that alone
    SOLO_DISAGREES,      // `cell` against `base`; figure: their ratio in lockstep
} SoloCause;

typedef struct {
    SoloCause cause;
    guint base, cell;
    double figure;
} SoloReason;

typedef enum { CROSS_AGREES, CROSS_SUSPECT, CROSS_DISAGREES } Agreement;

typedef enum {
    LAYOUT_NOT_NEEDED,
    LAYOUT_IMPOSSIBLE, // see `problem`
    LAYOUT_UNCHECKED,  // needed, but not raced
    LAYOUT_UNDECIDED,  // neither of these two was shown:
    LAYOUT_SURVIVES,   // the average over the shifts keeps the verdict
    LAYOUT_EXPLAINS,   // its whole interval is short of the threshold
} LayoutState;

typedef struct {
    LayoutState state;
    const char *problem;
    Judgement average; // over the shifts
    double min, max;
    gboolean at_every_shift; // the change passes the threshold wherever the code lies
    gboolean casts_doubt;    // undecided, with an average that is short of the threshold
    gboolean could_settle; // the comparison is open on the threshold, and its cells can be shifted
} Layout;

typedef struct {
    Pair pair;
    Method method;
    Judgement judgement;
    guint solo_rounds;
    Agreement agreement; // of lockstep with the solo rounds
    gboolean may_sleep;  // one side has more lockstep runs that were long off the CPU
    Layout layout;
} Comparison;

typedef struct {
    const Results *results;
    const WorkloadResults *workload;
    guint place; // of that in the results
    Metric metric;
    int baseline; // or its stand-in; NO_INDEX when no cell works
    guint *twins;
    guint races; // comparisons between different binaries, each pair once
    Judge *judge;
    Method method; // lockstep or solo
    SoloReason solo;
    int fixed_time;      // a cell that runs for a fixed time, or NO_INDEX
    GArray *comparisons; // Comparison, between cells that work; sorted by `pair.cell`
    double *relative;    // each cell's ratio to the baseline; NAN when unknown
    int fastest;         // NO_INDEX when nothing is known
} Assessment;

// Of guint.
GArray *cell_list_new(void);
// Returns FALSE, and does nothing, if it is there already.
gboolean cell_list_add(GArray *list, guint cell);
// Adds both of its cells, unless the list would then be longer than `most`.
gboolean cell_list_add_pair(GArray *list, Pair pair, guint most);

// The cells that hold the readings of a pair.
Pair assessment_holders(const Assessment *assessment, Pair pair);
// For so many of this workload's comparisons, with the workload's share of the suite's risk.
Judge *assessment_new_judge(const Assessment *assessment, guint comparisons, Looks looks);
// The readings of a cell, which its twin may hold.
const CellResults *assessment_readings(const Assessment *assessment, guint cell);
// The series that a method judges.
Series assessment_series(const Assessment *assessment, Method method, int shift);
// Any two working cells, on the rounds they happened to share. In a run that rotates its layout,
// this is their average over the shifts.
Judgement assessment_judge(const Assessment *assessment, guint base, guint cell);
// The same on the fresh rounds that confirm a recommendation.
Judgement assessment_judge_fresh(const Assessment *assessment, const Judge *judge, guint base,
                                 guint cell);
// Borrowed; NULL when there is no such comparison.
const Comparison *assessment_find(const Assessment *assessment, guint base, guint cell);

// What the cell's next run of that kind is likely to take.
double assessment_expected_seconds(const Assessment *assessment, guint cell, TrialKind kind,
                                   Quantity quantity);
// The same for one run of each binary that works.
double assessment_round_seconds(const Assessment *assessment);

// Open only because it lies so near the threshold: it is known to be under twice that.
gboolean comparison_is_on_threshold(const Assessment *assessment, const Comparison *comparison);
// Open, and not shown to be short of a loss, either as built or on average over the shifts.
gboolean comparison_is_open_loss(const Assessment *assessment, const Comparison *comparison);
// The estimate and one standard error, on a log scale. Of a few rounds with a wild one among them,
// this is at least what the others show. It steers the rounds, and is no verdict.
double comparison_reach(const Comparison *comparison);
// Whether that passes the threshold. In a suite, only such a comparison is sure of its rounds.
gboolean comparison_may_have_lost(const Assessment *assessment, const Comparison *comparison);
// Whether surely no more than a small part of the change is left on average over the shifts.
gboolean comparison_is_mostly_layout(const Comparison *comparison);
// The end of the interval nearest to no change, as a distance from it.
double comparison_strength(const Comparison *comparison);

static inline gboolean assessment_works(const Assessment *assessment, guint cell)
{
    return assessment->workload->cells[cell].outcome.status == STATUS_OK;
}

static inline Comparison *assessment_comparison(const Assessment *assessment, guint index)
{
    return &g_array_index(assessment->comparisons, Comparison, index);
}

// Slower, and neither explained nor put in doubt by the layout check.
static inline gboolean comparison_is_loss(const Comparison *comparison)
{
    return comparison->judgement.verdict == VERDICT_SLOWER &&
           comparison->layout.state != LAYOUT_EXPLAINS && !comparison->layout.casts_doubt;
}

static inline gboolean comparison_is_regression(const Comparison *comparison)
{
    return comparison->pair.neighbours && comparison_is_loss(comparison);
}
