// One run's records in memory, the same whether they were just measured or loaded from the store.
// Cells with identical binaries are twins: only the first of them has readings.
// All text is interned, so equal strings share an address, even between two Results.
#pragma once

#include "matrix/experiment/grid.h"
#include "matrix/experiment/recipe.h"
#include "matrix/owner.h"
#include "matrix/results/search_records.h"

typedef struct {
    Outcome outcome;
    Sampling sampling;
    Recipe recipe;        // not to be freed; recipe_copy makes one to build from
    GArray *trials;       // Trial, by heat
    GArray *failed_runs;  // FailedRun, by number
    GArray *counts;       // Count
    GArray *profile;      // ProfileRow
    GArray *calls;        // CallNode
    GArray *shifts;       // ShiftRecord
    GArray *earlier;      // EarlierRatio
    GArray *instructions; // Instruction, by symbol and address
    GArray *counted;      // likewise: all the code that runs, once `why` has counted it
    GArray *remarks;      // Remark
    GArray *figures;      // FigureRecord
} CellResults;

// A workload with `metrics` has one of these for each, named WORKLOAD/METRIC. The first has the
// workload's own place, and the others are added at the end once its cells have been checked.
typedef struct {
    WorkloadRecord record;
    PrintedMetric printed; // with a NULL name unless the metric is printed
    Workload definition;   // likewise
    CellResults *cells;    // one for each cell of the grid
    guint cell_count;
    GArray *node_conditions, *node_events;      // in place of the run's, when `record.node` is set
    GArray *searches, *search_steps, *culprits; // SearchRecord by number, SearchStep, Culprit
    GArray *observations;                       // Observation
    GArray *reductions;                         // Reduction
} WorkloadResults;

typedef struct Results {
    GPtrArray *lists;  // owns the records' lists of words
    GPtrArray *arrays; // owns the arrays of records
    RunRecord run;
    Grid *grid;
    GArray *conditions;   // Condition
    GArray *events;       // EventRecord
    GPtrArray *workloads; // WorkloadResults
    // The folder's last race of cures, or NULL; see matrix/stats/tried.h. Borrowed.
    const struct Results *tried;
} Results;

// In the order in which they must be loaded.
typedef enum {
    TABLE_RUNS,
    TABLE_LEVELS,
    TABLE_CELLS,
    TABLE_CONDITIONS,
    TABLE_EVENTS,
    TABLE_WORKLOADS,
    TABLE_DEFINITIONS,
    TABLE_METRICS,
    TABLE_NODE_CONDITIONS,
    TABLE_NODE_EVENTS,
    TABLE_OUTCOMES,
    TABLE_RECIPES,
    TABLE_TRIALS,
    TABLE_FAILED_RUNS,
    TABLE_COUNTS,
    TABLE_PROFILES,
    TABLE_SAMPLINGS,
    TABLE_CALLS,
    TABLE_SHIFTS,
    TABLE_EARLIER,
    TABLE_INSTRUCTIONS,
    TABLE_COUNTED,
    TABLE_REMARKS,
    TABLE_FIGURES,
    TABLE_SEARCHES,
    TABLE_SEARCH_STEPS,
    TABLE_CULPRITS,
    TABLE_OBSERVATIONS,
    TABLE_REDUCTIONS,
    TABLE_COUNT,
} TableId;

// How many of the keys `run`, `workload` and `cell` a row has.
typedef enum { SCOPE_RUN = 1, SCOPE_WORKLOAD, SCOPE_CELL } Scope;
typedef enum {
    FIELD_INT,
    FIELD_INT64,
    FIELD_DOUBLE,
    FIELD_TEXT,
    FIELD_NAMED,
    FIELD_WORDS, // a GStrv of any bytes, stored as a blob with a NUL after each word
} FieldType;

typedef struct {
    const char *name;
    FieldType type;
    gsize offset;
    const char *const *names; // FIELD_NAMED: an enum that is stored by name
    gboolean is_needed;       // text or words without which a row makes no sense
    gboolean quotes_output;   // the values of unlisted variables are masked before it is stored
} Field;

typedef struct {
    const char *name;
    Scope scope;
    gboolean single; // one row for each key, which a later one replaces
    gsize home;      // the offset of that record, or else of a GArray, in what its scope names
    gsize record_size;
    const Field *fields; // ends with a NULL name
} Table;

extern const Table tables[TABLE_COUNT];

// Where a record belongs. A table's scope says which parts count.
typedef struct {
    guint workload, cell;
} Place;

Results *results_new(void);
DEFINE_FREE(Results, results_free, workloads, (grid, grid_free), arrays, lists)

// Copies the record and its text. FALSE when it refers to something that is not there.
gboolean results_add(Results *results, TableId table, Place place, const void *record);

Metric results_metric(const Results *results, guint workload);
// guint: the places of all the metrics of the workload at `place`, that one included, in order.
GArray *results_siblings(const Results *results, guint place);
// For each cell, the twin that holds its readings, which may be itself. Free with g_free.
guint *workload_results_twins(const WorkloadResults *workload);
// The baseline or, when that does not work, the first cell that does; else NO_INDEX.
int workload_results_baseline(const WorkloadResults *workload, guint baseline);
// Whether a wrong answer would have failed a cell: there was a check, and it had something to see.
static inline gboolean workload_record_is_checked(const WorkloadRecord *record)
{
    return record->check && record->check_gap == CHECK_GAP_NONE;
}
guint workload_results_count_steps(const WorkloadResults *workload, int search);
// The latest of that search, or NULL.
const Reduction *workload_results_reduction(const WorkloadResults *workload, int search);
gboolean results_have_failure(const Results *results);
// In a run that Slurm spread out, the machine belongs to each workload. This is `results` as if
// that machine had made the whole run: `results` itself, or else `view`, which borrows all from it.
const Results *results_on_node(const Results *results, guint workload, Results *view);

// One workload of the run, with the run's way of measuring and one axis, `variant`, that has no
// cells yet: see experiment_add_recipe. It fails when the workload's files are gone.
Experiment *experiment_revive(const Results *results, guint index, GError **error);
