// From stored trials to the numbers that the judge reads.
#pragma once

#include "matrix/results/results.h"
#include "matrix/stats/estimate.h"

typedef enum {
    QUANTITY_WALL,
    QUANTITY_OWN,  // wall time, less what other programs took of it
    QUANTITY_SPAN, // wall time, and what was done for the run off its clock
    QUANTITY_CPU,
    QUANTITY_COUNT,
    QUANTITY_FIGURE,     // the same field, when the program printed it
    QUANTITY_PER_FIGURE, // one over it, so that more of a good thing is a lower cost
    QUANTITY_RSS,
    QUANTITY_FAULTS,
    QUANTITY_WAITING_SHARE, // of wall time
    QUANTITY_CPU_SHARE,     // likewise; above 1 when several cores worked
    QUANTITY_WALL_PER_CPU,  // one over that
    QUANTITY_USER_SHARE,    // of CPU time
    QUANTITY_CROWDED,       // 1 or 0
} Quantity;

enum { EVERY_SHIFT = FRESH - 1 };

typedef struct {
    TrialKind kind;
    int shift; // as in a Trial, or EVERY_SHIFT
    Quantity quantity;
} Series;

// Times are in seconds.
double trial_value(const Trial *trial, Quantity quantity);
// Doubles, in the order in which they were measured.
GArray *series_values(const CellResults *cell, Series series);
// NAN when there is no such trial.
double series_median(const CellResults *cell, Series series);
// The median of the cell's solo rounds, else its check run; else NAN.
double series_typical(const CellResults *cell, Quantity quantity);

// What two cells did in one heat.
typedef struct {
    const Trial *base, *cell;
    double base_value, cell_value; // on a log scale
} PairedRuns;

// One for each round in which the two shared a heat. They borrow the trials.
GArray *series_pairs(const CellResults *base, const CellResults *cell, Series series);
// log(cell / base) for each of those.
GArray *series_log_ratios(const CellResults *base, const CellResults *cell, Series series);
// The smallest step that such a log ratio can take.
double series_resolution(const CellResults *base, Series series);
