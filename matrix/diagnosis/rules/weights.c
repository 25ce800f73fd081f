#include "matrix/diagnosis/rules/rule.h"
#include "matrix/pattern.h"

#include <math.h>

#define SEVERAL_TIMES 2.0
// A current core starts at most this many instructions in a cycle.
#define INSTRUCTIONS_PER_CYCLE 6.0
// Latencies are rough, so a smaller difference between two chains shows nothing.
#define LEAST_LENGTHENING 1.2
#define MOST_UNROLLING 20.0

static double cost_of(const Operation *operation)
{
    return operation->stall + operation->callee_time;
}

void weight_add(Weight *weight, const SiteSide *side, const Operation *operation)
{
    const BasicBlock *block = block_of(side->code, operation);
    weight->count++;
    weight->executed += operation->executed;
    weight->stall += cost_of(operation);
    weight->spread += block->time / block_length(block) + operation->callee_time;
    weight->density = weight->spread / side->time;
    if (!weight->hottest || cost_of(operation) > cost_of(weight->hottest))
        weight->hottest = operation;
}

Weight weigh_new(const SiteSide *side, const SiteSide *other, guint classes)
{
    Weight weight = {0};
    pointers_for_each (const Operation, operation, side->operations)
        if (operation_is(operation, classes) &&
            (!other || count_on_line(other, classes, operation->source_line) == 0))
            weight_add(&weight, side, operation);
    return weight;
}

Weight weigh_if(const SiteSide *side, gboolean (*test)(const Operation *))
{
    Weight weight = {0};
    pointers_for_each (const Operation, operation, side->operations)
        if (test(operation))
            weight_add(&weight, side, operation);
    return weight;
}

Weight weigh(const SiteSide *side, guint classes)
{
    return weigh_new(side, NULL, classes);
}

guint count_on_line(const SiteSide *side, guint classes, guint source_line)
{
    guint count = 0;
    pointers_for_each (const Operation, operation, side->operations)
        count += operation->source_line == source_line && operation_is(operation, classes);
    return count;
}

double side_missed(const SiteSide *side)
{
    double missed = 0;
    pointers_for_each (const Operation, operation, side->operations)
        missed += (double)operation->row->missed;
    return missed;
}

double site_own_time(const Site *site)
{
    return site->base.time + site->growth - weigh(&site->cell, CLASS_LIBRARY_CALL).stall;
}

void evidence_name(Evidence *evidence, const Operation *operation)
{
    for (guint i = 0; operation && i < MOST_BLAMED; i++) {
        const Operation *other = evidence->named[i];
        if (!other || cost_of(operation) > cost_of(other)) {
            evidence->named[i] = operation;
            operation = other;
        }
    }
    evidence->at = evidence->named[0];
}

gboolean weight_is_new(Weight cell, Weight base)
{
    return cell.count > 0 && cell.density >= SEVERAL_TIMES * base.density;
}

static double count_on_path(const Iteration *iteration, guint classes)
{
    double count = 0;
    pointers_for_each (const Operation, operation, iteration->path)
        if (operation_is(operation, classes) &&
            !operation_is(operation, CLASS_SPILL | CLASS_INVARIANT) &&
            (!operation_is(operation, CLASS_RELOAD) || classes != CLASS_LOAD))
            count += MAX(operation->vector_bits / 128, 1);
    return count;
}

// How many of the base's iterations do the work of one of the cell's: either may be unrolled.
// Without counts, the classes that a compiler least often adds or drops decide.
static double iterations_for_same_work(const Site *site)
{
    const Operation *first = site->cell.iteration->path->pdata[0],
                    *base_first = site->base.iteration->path->pdata[0];
    if (first->executed > 0 && base_first->executed > 0)
        return base_first->executed / first->executed;
    static const guint classes[] = {CLASS_FLOAT_ADD, CLASS_STORE, CLASS_LOAD, CLASS_DIVISION,
                                    CLASS_MULTIPLY};
    double most = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(classes); i++) {
        const double before = count_on_path(site->base.iteration, classes[i]),
                     after = count_on_path(site->cell.iteration, classes[i]);
        if (before > 0 && after > 0 && (most == 0 || after / before >= 2))
            most = MAX(most, after / before);
    }
    if (most == 0)
        return MAX(
            1, floor((double)site->cell.iteration->path->len / site->base.iteration->path->len));
    return most >= 1 ? floor(most) : 1 / floor(1 / most);
}

// The time of the side's own operations that are on its iteration's path.
static double time_on_path(const SiteSide *side)
{
    double time = 0;
    pointers_for_each (const Operation, operation, side->operations)
        if (g_ptr_array_find(side->iteration->path, operation, NULL))
            time += operation->time;
    return time;
}

// The cycles that it takes merely to start its instructions. Copies and jumps take no turn.
static double issue_cycles(const Iteration *iteration)
{
    double count = 0;
    pointers_for_each (const Operation, operation, iteration->path)
        count += operation->latency > 0 ||
                 operation_is(operation, CLASS_LOAD | CLASS_STORE | CLASS_SAVE);
    return count / INSTRUCTIONS_PER_CYCLE;
}

double chain_time(const Site *site, Evidence *cycles)
{
    const Iteration *base = site->base.iteration, *cell = site->cell.iteration;
    if (!base || !cell || base->cycles == 0 ||
        (count_on_path(base, CLASS_VECTOR) > 0) != (count_on_path(cell, CLASS_VECTOR) > 0))
        return 0;
    const double iterations = iterations_for_same_work(site);
    // Then the two are not the same loop.
    if (iterations > MOST_UNROLLING || iterations < 1 / MOST_UNROLLING)
        return 0;
    const double lengthening = cell->cycles / (iterations * MAX(base->cycles, issue_cycles(base)));
    if (lengthening < LEAST_LENGTHENING || cell->cycles < issue_cycles(cell))
        return 0;
    cycles->before = MAX(lround(base->cycles * iterations), 1);
    cycles->after = lround(cell->cycles);
    return time_on_path(&site->cell) * (1 - 1 / lengthening);
}

static gboolean chain_has(const Iteration *iteration, guint classes)
{
    pointers_for_each (const Operation, operation, iteration->path)
        if (operation_is(operation, classes) && g_hash_table_contains(iteration->chain, operation))
            return TRUE;
    return FALSE;
}

double chain_time_through(const Site *site, guint classes)
{
    const Iteration *base = site->base.iteration, *cell = site->cell.iteration;
    if (!base || !cell || !chain_has(cell, classes) || chain_has(base, classes))
        return 0;
    return chain_time(site, &(Evidence){0});
}

const Operation *loop_end(const MachineCode *code, const Operation *operation)
{
    const guint loop = block_of(code, operation)->region;
    const Region *region = code_region(code, loop);
    const BasicBlock *last = NULL;
    for (guint i = region->first_block; region_is_loop(region) && i < region->end_block; i++) {
        const BasicBlock *block = code_block(code, i);
        for (guint j = 0; block->region == loop && j < block->successors->len; j++)
            if (!region_holds(code, loop, index_at(block->successors, j)) &&
                (!last || block->rank > last->rank))
                last = block;
    }
    return last ? code_operation(code, last->last) : operation;
}

const Remark *find_remark(const CellResults *cell, RemarkTopic topic, const char *function,
                          const char *pattern, const char *also)
{
    array_for_each (const Remark, remark, cell->remarks)
        if (remark->topic == topic && g_strcmp0(remark->function, function) == 0 &&
            pattern_matches(pattern, remark->text) &&
            (!also || pattern_matches(also, remark->text)))
            return remark;
    return NULL;
}
