#include "matrix/diagnosis/code/machine_code.h"

#include "matrix/owner.h"

#include <math.h>
#include <string.h>

// A block with less than this was passed through now and then, at most.
#define LEAST_SHARE_TO_RUN 0.001
#define FEWEST_SAMPLES_TO_RUN 1.5
// Of the executed instructions: a region's share of all, and a block's of its region's.
#define LEAST_FOR_REGION 0.0002
#define LEAST_FOR_BLOCK 0.01

// Two builds may spell one file's folder in two ways. Line 0 is the compiler's "nowhere".
static guint source_line_of(const Instruction *row, const Operation *before)
{
    if (row->line_file && row->line > 0) {
        const char *slash = strrchr(row->line_file, '/');
        return g_str_hash(slash ? slash + 1 : row->line_file) * 8191 + (guint)row->line;
    }
    const char *host = row->host ? row->host : "";
    return before ? before->source_line : g_str_hash(host);
}

static gboolean share_symbol(const Instruction *a, const Instruction *b)
{
    return a->symbol_start == b->symbol_start && a->symbol == b->symbol && a->object == b->object;
}

static void take_counts(Operation *operation, const Operation *before)
{
    // Valgrind counts each repetition of a string instruction.
    operation->executed = operation_is(operation, CLASS_STRING) && before
                              ? MIN(before->executed, (double)operation->row->executed)
                              : (double)operation->row->executed;
    if (operation_is(operation, CLASS_BRANCH))
        operation->taken = (double)operation->row->taken;
    else if (operation_is(operation, CLASS_JUMP | CLASS_CALL | CLASS_RETURN))
        operation->taken = operation->executed;
}

static void add_symbols(MachineCode *code, const GArray *rows)
{
    for (guint first = 0, i = 0; i < rows->len; i++) {
        const Instruction *row = &g_array_index(rows, Instruction, i);
        Operation operation = architecture_decode(code->architecture, row->text);
        operation.row = row;
        const Operation *before = i > first ? code_operation(code, i - 1) : NULL;
        operation.source_line = source_line_of(row, before);
        take_counts(&operation, before);
        operation.callee = NO_INDEX;
        operation.time = (double)row->samples * code->sample_time;
        operation.callee_time = (double)row->callee_samples * code->sample_time;
        g_array_append_val(code->operations, operation);
        if (i + 1 < rows->len && share_symbol(row, row + 1))
            continue;
        flow_add_symbol(code, first, i + 1);
        if (code->architecture) {
            data_flow_mark_slots(code, first, i + 1);
            data_flow_mark_vectors(code, first, i + 1);
        }
        first = i + 1;
    }
    array_for_each (const Operation, operation, code->operations) {
        const double executed = operation_is(operation, CLASS_NOP) ? 0 : operation->executed;
        block_of(code, operation)->time += operation->time;
        region_of(code, operation)->executed += executed;
        code->executed += executed;
    }
}

// An interrupt is taken once the instruction that was being waited for is done, so the sample names
// the next one. At the start of a block, that is shared among the ways in.
static void allow_for_skid(const MachineCode *code, const BasicBlock *block)
{
    for (guint i = block->first; i < block->last; i++)
        code_operation(code, i)->stall += code_operation(code, i + 1)->time;
    double total = 0;
    blocks_for_each (from, code, block->predecessors)
        total += from->time + code->sample_time;
    if (total <= 0)
        return;
    blocks_for_each (from, code, block->predecessors)
        code_operation(code, from->last)->stall +=
            code_operation(code, block->first)->time * (from->time + code->sample_time) / total;
}

// A short block may draw no sample, though it is the only way into or out of one that runs.
static void mark_running(const MachineCode *code, double least_time)
{
    array_for_each (BasicBlock, block, code->blocks) {
        if (block->time + block->callee_time < least_time)
            continue;
        block->runs = TRUE;
        if (block->predecessors->len == 1)
            code_block(code, index_at(block->predecessors, 0))->runs = TRUE;
        if (block->successors->len == 1)
            code_block(code, index_at(block->successors, 0))->runs = TRUE;
    }
}

static void mark_counted(const MachineCode *code)
{
    array_for_each (BasicBlock, block, code->blocks) {
        const double executed = code_operation(code, block->last)->executed * block_length(block),
                     in_region = code_region(code, block->region)->executed;
        block->runs =
            executed > 0 && (block->runs || (executed >= LEAST_FOR_BLOCK * in_region &&
                                             in_region >= LEAST_FOR_REGION * code->executed));
    }
}

DEFINE_CLEAR(BasicBlock, block_clear, successors, predecessors)

static MachineCode *read_listing(const CellResults *records, const GArray *rows, double time)
{
    const double samples = (double)profile_kept_samples(records->profile);
    MachineCode *code =
        NEW(MachineCode, .records = records,
            .architecture = architecture_named(records->outcome.architecture), .samples = samples,
            .time = time, .sample_time = time / MAX(samples, 1),
            .operations = g_array_new(FALSE, FALSE, sizeof(Operation)),
            .blocks = g_array_new(FALSE, FALSE, sizeof(BasicBlock)), .ranked = indexes_new(),
            .regions = g_array_new(FALSE, FALSE, sizeof(Region)));
    g_array_set_clear_func(code->blocks, (GDestroyNotify)block_clear);
    add_symbols(code, rows);
    calls_resolve(code);
    array_for_each (const Operation, operation, code->operations)
        block_of(code, operation)->callee_time += operation->callee_time;
    array_for_each (const BasicBlock, block, code->blocks) {
        allow_for_skid(code, block);
        code_region(code, block->region)->own_time += block->time;
        code_region(code, block->region)->time += block->time + block->callee_time;
    }
    mark_running(code, MAX(LEAST_SHARE_TO_RUN * time, FEWEST_SAMPLES_TO_RUN * code->sample_time));
    for (guint i = 0; code->architecture && i < code->regions->len; i++)
        if (region_is_loop(code_region(code, i)) && code_region(code, i)->time > 0)
            data_flow_mark_invariants(code, i);
    return code;
}

MachineCode *machine_code_new(const CellResults *records, double time)
{
    return read_listing(records, records->instructions, time);
}

MachineCode *machine_code_new_counted(const CellResults *records, double time)
{
    MachineCode *code = read_listing(records, records->counted, time);
    mark_counted(code);
    return code;
}

void machine_code_know_lines_by_text(MachineCode *code)
{
    guint line = 0;
    array_for_each (Operation, operation, code->operations) {
        const Instruction *row = operation->row;
        if (row->line > 0 || operation_index == 0 || !share_symbol(row - 1, row))
            line = g_str_hash(row->function ? row->function : "") * 8191 +
                   g_str_hash(row->source ? row->source : "");
        operation->source_line = line;
    }
}

GPtrArray *region_operations(const MachineCode *code, guint region)
{
    GPtrArray *operations = g_ptr_array_new();
    for (guint i = code_region(code, region)->first_block; i < code_region(code, region)->end_block;
         i++) {
        const BasicBlock *block = code_block(code, i);
        for (guint j = block->first; block->region == region && j <= block->last; j++)
            if (!operation_is(code_operation(code, j), CLASS_NOP))
                g_ptr_array_add(operations, code_operation(code, j));
    }
    return operations;
}

static gboolean is_users(const Instruction *row)
{
    return !file_is_system_header(row->file) && (row->line > 0 || !row->file);
}

const Instruction *users_row(const MachineCode *code, const Operation *operation)
{
    const Region *region = region_of(code, operation);
    const Operation *first = code_operation(code, code_block(code, region->first_block)->first);
    const Operation *last = code_operation(code, code_block(code, region->end_block - 1)->last);
    for (gssize distance = 0; distance <= last - first; distance++) {
        if (distance <= last - operation && is_users(operation[distance].row))
            return operation[distance].row;
        if (distance <= operation - first && is_users(operation[-distance].row))
            return operation[-distance].row;
    }
    return operation->row;
}
