// One iteration of a loop along its hottest path, through the functions that it calls, and what a
// processor with no limit but latency would have to wait for in it.
#pragma once

#include "matrix/diagnosis/code/machine_code.h"
#include "matrix/owner.h"

typedef struct {
    GPtrArray *path;   // Operation, in the order in which they run
    double cycles;     // of the longest chain that runs from each iteration into the next
    GHashTable *chain; // the Operations on that chain
    const Operation
        *false_link;     // one of them that is there only for a register that it merges with
    GHashTable *blocked; // each load that a store just before holds only part of, to that store
    // By place in the path: how many bytes a load or a store moves on at each iteration; else 0.
    guint64 *strides;
} Iteration;

// An arm without samples may be one that is never taken, or one that runs in the shadow of a stall.
typedef enum { ARMS_SAMPLED, ARMS_LONGEST } Arms;

// For code outside any loop, it is an iteration of the loop that calls it most.
Iteration *iteration_new(const MachineCode *code, guint region, Arms arms);
// One that runs only this block, over and over.
Iteration *iteration_of_block(const MachineCode *code, const BasicBlock *block);
DEFINE_FREE(Iteration, iteration_free, path, chain, blocked, (strides, g_free))

// Fills in all but `path`.
void iteration_simulate(Iteration *iteration, const Architecture *architecture);
