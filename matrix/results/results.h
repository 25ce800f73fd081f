// One run's records in memory, the same whether they were just measured or loaded from the store.
// Cells with identical binaries are twins: only the first of them has readings.
#pragma once

#include "matrix/experiment/grid.h"
#include "matrix/experiment/recipe.h"
#include "matrix/results/search_records.h"
#include "matrix/results/tables.h"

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
    GArray *reductions;                         // Reduction
} WorkloadResults;

typedef struct {
    GStringChunk *strings; // owns the text of every record; equal strings share an address
    GPtrArray *lists;      // owns their lists of words
    GPtrArray *arrays;     // owns the arrays of records
    RunRecord run;
    Grid *grid;
    GArray *conditions;   // Condition
    GArray *events;       // EventRecord
    GPtrArray *workloads; // WorkloadResults
} Results;

// Where a record belongs. A table's scope says which parts count.
typedef struct {
    guint workload, cell;
} Place;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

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
