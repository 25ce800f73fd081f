// One cell's hot symbols as operations, basic blocks and loops, with the time that each took.
#pragma once

#include "matrix/diagnosis/code/operation.h"
#include "matrix/diagnosis/profile.h"
#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/paths.h"
#include "matrix/sort.h"

enum { CACHE_LINE_BYTES = 64 };

typedef struct {
    guint first, last;                 // operations
    GArray *successors, *predecessors; // guint: blocks of the same symbol
    guint region;                      // the innermost
    guint rank;                        // an edge to a block of no higher rank closes a loop
    gboolean is_landing;               // only an indirect jump can reach it
    gboolean runs;                     // as far as samples or counts show
    double time, callee_time;
} BasicBlock;

// A loop or a symbol, less the loops inside it.
typedef struct {
    int parent;   // NO_INDEX for a symbol
    guint symbol; // the outermost region around it
    guint header;
    guint first_block, end_block; // those of the whole symbol
    double time;                  // callees' included
    double own_time;              // without that of the libraries that it calls
    double executed;              // instructions; 0 unless counted
} Region;

typedef struct {
    const CellResults *records;
    const Architecture *architecture; // NULL for one that is only listed
    double samples;
    double time, sample_time; // what all samples stand for, and one
    double executed;          // instructions in all; 0 unless counted
    GArray *operations;       // Operation, one for each instruction of the listing
    GArray *blocks;           // BasicBlock, by address
    GArray *ranked;           // guint: each symbol's blocks in its own place, by rank
    GArray *regions;          // Region
} MachineCode;

// Borrows `records`. All of their samples together stand for `time`.
MachineCode *machine_code_new(const CellResults *records, double time);
// The same from their counted listing.
MachineCode *machine_code_new_counted(const CellResults *records, double time);
// Makes each `source_line` stand for its function and its text, in place of its file and number.
void machine_code_know_lines_by_text(MachineCode *code);
DEFINE_FREE(MachineCode, machine_code_free, operations, blocks, ranked, regions)

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot have them.
// Over the BasicBlocks that a GArray of guint names.
#define blocks_for_each(block, code, indexes)                                                      \
    FORWARDS(BasicBlock, block, indexes, code_block(code, index_at(indexes, block##_index)))
#define operations_for_each(operation, code, block)                                                \
    for (Operation *operation = code_operation(code, (block)->first);                              \
         operation <= code_operation(code, (block)->last); operation++)
// NOLINTEND(bugprone-macro-parentheses)

// Whether the block is in the region, or in a loop inside it.
gboolean region_holds(const MachineCode *code, guint region, guint block);
// Operation: all of a region's own, less padding.
GPtrArray *region_operations(const MachineCode *code, guint region);
// The operation's own row or, when that is from a system header, the nearest of the user's.
const Instruction *users_row(const MachineCode *code, const Operation *operation);

// The stages of machine_code_new, in order.

// For the operations from `first` up to `end`, which are one symbol: its blocks and regions.
void flow_add_symbol(MachineCode *code, guint first, guint end);
// Likewise: CLASS_SPILL and CLASS_RELOAD.
void data_flow_mark_slots(MachineCode *code, guint first, guint end);
// Likewise: CLASS_VECTOR for packed logic, where its block computes with vectors.
void data_flow_mark_vectors(MachineCode *code, guint first, guint end);
// What each call leads to, and the time that it takes there where no call stack told.
void calls_resolve(MachineCode *code);
// CLASS_INVARIANT.
void data_flow_mark_invariants(MachineCode *code, guint loop);

static inline Operation *code_operation(const MachineCode *code, guint index)
{
    return &g_array_index(code->operations, Operation, index);
}

static inline gboolean code_has_operation(const MachineCode *code, const Operation *operation)
{
    return (guintptr)operation - (guintptr)code->operations->data <
           code->operations->len * sizeof *operation;
}

static inline BasicBlock *code_block(const MachineCode *code, guint index)
{
    return &g_array_index(code->blocks, BasicBlock, index);
}

static inline Region *code_region(const MachineCode *code, guint index)
{
    return &g_array_index(code->regions, Region, index);
}

static inline BasicBlock *block_of(const MachineCode *code, const Operation *operation)
{
    return code_block(code, operation->block);
}

static inline Region *region_of(const MachineCode *code, const Operation *operation)
{
    return code_region(code, code_block(code, operation->block)->region);
}

static inline const Operation *region_entry(const MachineCode *code, const Region *region)
{
    return code_operation(code, code_block(code, region->header)->first);
}

static inline const Instruction *region_start(const MachineCode *code, const Region *region)
{
    return region_entry(code, region)->row;
}

static inline gboolean region_is_loop(const Region *region)
{
    return region->parent != NO_INDEX;
}

static inline guint block_length(const BasicBlock *block)
{
    return block->last - block->first + 1;
}

static inline guint index_at(const GArray *indexes, guint position)
{
    return g_array_index(indexes, guint, position);
}

static inline GArray *indexes_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(guint));
}
