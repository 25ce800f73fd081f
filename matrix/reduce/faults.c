#include "matrix/reduce/faults.h"

#include "matrix/each.h"
#include "matrix/words.h"

#include <string.h>

#define EVERY_REGISTER (~(Registers)0)

// Whether the condition of a branch may differ from one turn of the loop to the next.
static gboolean can_change(const MachineCode *code, guint loop, const Operation *branch)
{
    const BasicBlock *own = code_block(code, branch->block);
    Registers wanted = branch->reads;
    for (guint i = own->last; i-- > own->first;) {
        const Operation *operation = code_operation(code, i);
        if (!(operation->writes & wanted))
            continue;
        if (operation_is(operation, CLASS_LOAD))
            return TRUE;
        wanted = (wanted & ~operation->writes) | operation->reads;
    }
    array_for_each (const Operation, operation, code->operations)
        if (((operation->writes & wanted) || operation_is(operation, CLASS_CALL)) &&
            region_holds(code, loop, operation->block))
            return TRUE;
    return FALSE;
}

// A way out counts only if something in the loop bears on whether it is taken.
static gboolean is_endless(const MachineCode *code, guint loop)
{
    const Region *region = code_region(code, loop);
    for (guint i = region->first_block; i < region->end_block; i++) {
        const BasicBlock *block = code_block(code, i);
        const Operation *last = code_operation(code, block->last);
        for (guint j = 0; j < block->successors->len && region_holds(code, loop, i); j++)
            if (!region_holds(code, loop, index_at(block->successors, j)) &&
                (!code->architecture || !operation_is(last, CLASS_BRANCH) ||
                 can_change(code, loop, last)))
                return FALSE;
    }
    return TRUE;
}

// `numbers` are the registers whose values come from constants alone. Returns them for the end of
// the block, and adds its faults, if there is a list for them.
static Registers follow_numbers(const MachineCode *code, const BasicBlock *block, Registers numbers,
                                char ***faults)
{
    operations_for_each (operation, code, block) {
        const Registers address = sum_registers(operation->address);
        // objdump works out in a comment an address that is relative to the code.
        const gboolean names_symbol = strstr(operation->row->text, " <") != NULL;
        if (faults && operation_is(operation, CLASS_LOAD | CLASS_STORE) && !names_symbol &&
            !(address & ~numbers) && !strchr(operation->row->text, ':'))
            words_append(faults, "a null pointer is followed");
        if (operation_is(operation, CLASS_CALL))
            numbers &= code->architecture->preserved;
        else if (operation_is(operation, CLASS_LOAD | CLASS_SAVE) || names_symbol ||
                 (operation->reads & ~numbers))
            numbers &= ~operation->writes;
        else
            numbers |= operation->writes;
    }
    return numbers;
}

static Registers numbers_on_entry(const BasicBlock *block, gboolean is_entry,
                                  const Registers *at_ends)
{
    Registers numbers = block->predecessors->len && !is_entry ? EVERY_REGISTER : 0;
    array_for_each (const guint, from, block->predecessors)
        numbers &= at_ends[*from];
    return numbers;
}

static void add_null_pointers(const MachineCode *code, char ***faults)
{
    g_autofree Registers *at_ends = g_new(Registers, code->blocks->len + 1);
    memset(at_ends, 0xff, code->blocks->len * sizeof *at_ends);
    for (gboolean changed = TRUE, is_last = FALSE; !is_last;) {
        is_last = !changed;
        changed = FALSE;
        array_for_each (const BasicBlock, block, code->blocks) {
            const gboolean is_entry = code_region(code, block->region)->first_block == block_index;
            const Registers numbers = follow_numbers(
                code, block, numbers_on_entry(block, is_entry, at_ends), is_last ? faults : NULL);
            changed |= numbers != at_ends[block_index];
            at_ends[block_index] = numbers;
        }
    }
}

void faults_add(const MachineCode *code, char ***faults)
{
    array_for_each (const Region, region, code->regions)
        if (region_is_loop(region) && is_endless(code, region_index))
            words_append(faults, "a loop never ends");
    if (code->architecture)
        add_null_pointers(code, faults);
}
