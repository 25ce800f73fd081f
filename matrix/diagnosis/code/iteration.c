#include "matrix/diagnosis/code/iteration.h"

#include "matrix/each.h"

#include <math.h>

enum { DEEPEST_CALL = 3, LONGEST_PATH = 1000 };
// An arm that draws less than this share of the usual time for its length is seldom taken.
#define SELDOM 0.2
#define SLIGHTLY 0.001

static double usual_time(const MachineCode *code, guint index)
{
    const Region *region = code_region(code, index);
    double time = 0, length = 0;
    for (guint i = region->first_block; i < region->end_block; i++)
        if (code_block(code, i)->region == index && code_block(code, i)->runs) {
            time += code_block(code, i)->time;
            length += block_length(code_block(code, i));
        }
    return time / MAX(length, 1);
}

// guint: blocks from the header back to it, or to a return. An inner loop is passed through once.
static GArray *hottest_blocks(const MachineCode *code, guint index, Arms arms)
{
    const Region *region = code_region(code, index);
    const double toll =
        arms == ARMS_SAMPLED ? SELDOM * usual_time(code, index) : -SLIGHTLY * code->sample_time;
    const guint first = region->first_block, count = region->end_block - first;
    g_autofree double *worth = g_new0(double, count);
    g_autofree int *next = g_new0(int, count);
    for (guint rank = region->end_block; rank-- > first;) {
        const guint own = index_at(code->ranked, rank);
        const BasicBlock *block = code_block(code, own);
        double best = !region_is_loop(region) && block->successors->len == 0 ? 0 : -INFINITY;
        next[own - first] = NO_INDEX;
        for (guint i = 0; i < block->successors->len; i++) {
            const guint to = index_at(block->successors, i);
            if (to != region->header && code_block(code, to)->rank <= rank)
                continue;
            const double rest = to == region->header ? 0 : worth[to - first];
            if (rest > best) {
                best = rest;
                next[own - first] = to == region->header ? NO_INDEX : (int)to;
            }
        }
        worth[own - first] =
            region_holds(code, index, own)
                ? best + block->time + block->callee_time - toll * block_length(block)
                : -INFINITY;
    }
    GArray *blocks = indexes_new();
    for (int block = (int)region->header; block != NO_INDEX; block = next[(guint)block - first])
        g_array_append_val(blocks, block);
    return blocks;
}

// Puts the region's path into `path` at `position`.
static void insert_path(const MachineCode *code, guint region, Arms arms, GPtrArray *path,
                        guint position)
{
    g_autoptr(GArray) blocks = hottest_blocks(code, region, arms);
    blocks_for_each (block, code, blocks)
        operations_for_each (operation, code, block)
            if (!operation_is(operation, CLASS_NOP))
                g_ptr_array_insert(path, (int)position++, operation);
}

// A call has been followed when the next operation is in the function that it calls.
static void follow_calls(const MachineCode *code, Arms arms, GPtrArray *path)
{
    for (guint i = path->len; i-- > 0 && path->len < LONGEST_PATH;) {
        const Operation *call = path->pdata[i];
        if (call->callee != NO_INDEX && region_of(code, call)->symbol != (guint)call->callee &&
            (i + 1 == path->len ||
             region_of(code, path->pdata[i + 1])->symbol != (guint)call->callee))
            insert_path(code, (guint)call->callee, arms, path, i + 1);
    }
}

static guint find_loop_around(const MachineCode *code, guint region)
{
    for (guint depth = 0; depth < DEEPEST_CALL && !region_is_loop(code_region(code, region));
         depth++) {
        const BasicBlock *hottest = NULL;
        guint calls = 0;
        array_for_each (Operation, operation, code->operations) {
            const BasicBlock *block = code_block(code, operation->block);
            if (operation->callee != (int)region)
                continue;
            calls++;
            if (!hottest || block->runs > hottest->runs ||
                (block->runs == hottest->runs && block->time > hottest->time))
                hottest = block;
        }
        // The only call of code that runs must run too, whatever its samples.
        region = hottest && (hottest->runs || calls == 1) ? hottest->region : region;
    }
    return region;
}

static Iteration *iteration_empty(void)
{
    return NEW(Iteration, .path = g_ptr_array_new(), .chain = g_hash_table_new(NULL, NULL),
               .blocked = g_hash_table_new(NULL, NULL));
}

Iteration *iteration_of_block(const MachineCode *code, const BasicBlock *block)
{
    Iteration *iteration = iteration_empty();
    operations_for_each (operation, code, block)
        g_ptr_array_add(iteration->path, operation);
    iteration_simulate(iteration, code->architecture);
    return iteration;
}

Iteration *iteration_new(const MachineCode *code, guint region, Arms arms)
{
    Iteration *iteration = iteration_empty();
    const guint loop = find_loop_around(code, region);
    insert_path(code, loop, arms, iteration->path, 0);
    for (guint depth = 0; depth < DEEPEST_CALL; depth++)
        follow_calls(code, arms, iteration->path);
    iteration_simulate(iteration, code->architecture);
    if (!region_is_loop(code_region(code, loop))) {
        iteration->cycles = 0;
        iteration->false_link = NULL;
        g_hash_table_remove_all(iteration->chain);
    }
    return iteration;
}
