// A seeded machine whose cells' true times are known, raced by the real stopping rule and judge.
#pragma once

#include "matrix/stats/schedule.h"
#include "tests/support/synthetic.h"

typedef enum {
    NORMAL,
    HEAVY_TAILED,
    DRIFTING,
    SKEWED,
    TWO_MODES,
    QUIET,  // as lockstep is on a real machine
    SHARED, // the same, but another program takes half of the core from one run in five
    SPELLS, // the same, but the machine is 1.6 times as slow for some runs on end
} Noise;

// Some runs of a cell take `factor` times as long.
typedef struct {
    double chance, factor;
    gboolean sleeps; // the extra time is spent off the CPU
} RareRun;

typedef struct {
    GRand *random;
    Noise noise;
    double truth[256];           // log times
    RareRun rare[4];             // of the first cells
    double shifted[SHIFT_COUNT]; // what each shift adds to the log time of cell 1
    double lucky[SHIFT_COUNT];   // likewise, of cell 2
    double seconds;              // of a run whose truth is 0; 0 for a second
    gboolean prints;             // its wall time, which is then the metric
    Terms terms;                 // the heat size is set for it
    double drift;
    guint place; // of its workload
    int rounds;  // so far, of any kind
} World;

// On a log scale, with a size of 1%. A solo run starts a turn, and so meets the drift alone.
double world_noise(World *world, gboolean starts_turn);
// Runs the rounds of verdicts and layout checks that the rule asks for, up to `most_rounds`.
Assessment *simulate(World *world, Results *results, int most_rounds);
// The same for a suite with a world for each workload, in the order and with the budgets that
// `run` has by default.
void simulate_suite(World *worlds, Results *results);
// The same for the fresh rounds of a recommendation.
Recommendation *simulate_fresh(World *world, Results *results);
