// Which operations use the stack as registers, which work on vectors, and which need not be in
// their loop.
#include "matrix/diagnosis/code/machine_code.h"

static gboolean is_on_stack(Sum sum, Registers bases)
{
    // An indexed one is an array, which no register could hold.
    return (register_bit(sum.base) & bases) && sum.index == NO_REGISTER;
}

static gpointer slot_key(Sum sum)
{
    return GSIZE_TO_POINTER((gsize)sum.offset * REGISTER_COUNT + (gsize)sum.base);
}

void data_flow_mark_slots(MachineCode *code, guint first, guint end)
{
    const Architecture *architecture = code->architecture;
    g_autoptr(GHashTable) addressed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);
    Registers bases = register_bit(architecture->stack_pointer);
    for (guint i = first; i < end; i++) {
        const Operation *operation = code_operation(code, i);
        if (operation_is(operation, CLASS_LOAD))
            g_hash_table_add(loaded, slot_key(operation->address));
        if (!operation_is(operation, CLASS_SUM) || !is_on_stack(operation->result, bases) ||
            (operation->writes & bases))
            continue;
        // Among the first instructions it sets up the frame. Later it is one more pointer.
        if (operation->writes == register_bit(architecture->frame_pointer) &&
            operation->block == code_operation(code, first)->block && i > first &&
            operation_is(operation - 1, CLASS_SAVE))
            bases |= operation->writes;
        else // a variable whose address is taken has to be in memory
            g_hash_table_add(addressed, slot_key(operation->result));
    }
    for (guint i = first; i < end; i++) {
        Operation *operation = code_operation(code, i);
        if (!is_on_stack(operation->address, bases) || operation_is(operation, CLASS_SAVE) ||
            g_hash_table_contains(addressed, slot_key(operation->address)) ||
            !g_hash_table_contains(loaded, slot_key(operation->address)))
            continue;
        const gboolean copies = operation_is(operation, CLASS_MOVE);
        operation->classes |= operation_is(operation, CLASS_LOAD) ? CLASS_RELOAD : 0;
        operation->classes |=
            operation_is(operation, CLASS_STORE) && (operation->reads || !copies) ? CLASS_SPILL : 0;
        // Scalar floating point is spilled as a whole register too.
        if (copies && operation->vector_bits == 128) {
            operation->classes &= ~CLASS_VECTOR;
            operation->vector_bits = 0;
        }
    }
}

void data_flow_mark_vectors(MachineCode *code, guint first, guint end)
{
    g_autofree gboolean *has_vectors = g_new0(gboolean, end - first);
    const guint first_block = code_operation(code, first)->block;
    for (guint i = first; i < end; i++) {
        const Operation *operation = code_operation(code, i);
        has_vectors[operation->block - first_block] |=
            operation_is(operation, CLASS_VECTOR) && !operation_is(operation, CLASS_MOVE);
    }
    for (guint i = first; i < end; i++) {
        Operation *operation = code_operation(code, i);
        if (operation_is(operation, CLASS_PACKED_LOGIC) && !operation->vector_bits &&
            has_vectors[operation->block - first_block]) {
            operation->classes |= CLASS_VECTOR;
            operation->vector_bits = 128;
        }
    }
}

// What the whole of a loop changes.
typedef struct {
    Registers written, written_twice;
    GArray *stores; // Sum
} Changes;

static Registers written_by(const MachineCode *code, const Operation *operation)
{
    return operation_is(operation, CLASS_CALL)
               ? ~code->architecture->preserved
               : operation->writes | (register_bit(operation->stepped) &
                                      ~register_bit(code->architecture->stack_pointer));
}

static Changes find_changes(const MachineCode *code, const GArray *blocks)
{
    Changes changes = {.stores = g_array_new(FALSE, FALSE, sizeof(Sum))};
    blocks_for_each (block, code, blocks)
        operations_for_each (operation, code, block) {
            changes.written_twice |= changes.written & written_by(code, operation);
            changes.written |= written_by(code, operation);
            if (operation_is(operation, CLASS_STORE))
                g_array_append_val(changes.stores, operation->address);
        }
    return changes;
}

static gboolean is_stored(const Changes *changes, Sum address)
{
    array_for_each (const Sum, sum, changes->stores)
        if (sum->base == address.base && sum->index == address.index &&
            sum->scale == address.scale && sum->offset == address.offset)
            return TRUE;
    return FALSE;
}

// Copies and constants cost next to nothing, and stack traffic is another matter.
static gboolean is_worth_hoisting(const Operation *operation, gboolean is_constant,
                                  gboolean is_stored_to)
{
    if (operation_is(operation, CLASS_NOP | CLASS_JUMP | CLASS_SAVE | CLASS_SPILL | CLASS_RELOAD))
        return FALSE;
    if (!operation_is(operation, CLASS_LOAD | CLASS_STORE))
        return is_constant && operation->reads && !operation_is(operation, CLASS_MOVE);
    return is_constant || is_stored_to || sum_registers(operation->address);
}

// `varying` are the registers that differ from iteration to iteration. Returns them as the block
// leaves them.
static Registers mark_block(const MachineCode *code, const BasicBlock *block,
                            const Changes *changes, Registers varying, gboolean is_own)
{
    Registers arguments = 0;
    operations_for_each (operation, code, block) {
        const gboolean has_fixed_address = !(sum_registers(operation->address) & varying);
        const gboolean is_stored_to = has_fixed_address &&
                                      operation_is(operation, CLASS_LOAD | CLASS_STORE) &&
                                      is_stored(changes, operation->address);
        gboolean is_constant = has_fixed_address && !is_stored_to &&
                               !(operation->reads & ~operation->merges & varying);
        gboolean marks =
            has_fixed_address && is_worth_hoisting(operation, is_constant, is_stored_to);
        if (operation_is(operation, CLASS_CALL)) {
            marks = arguments && !(arguments & varying);
            is_constant = FALSE;
            arguments = 0;
        } else {
            arguments |= operation->writes & code->architecture->arguments;
        }
        operation->classes |= is_own && marks ? CLASS_INVARIANT : 0;
        varying =
            is_constant ? varying & ~operation->writes : varying | written_by(code, operation);
    }
    return varying;
}

void data_flow_mark_invariants(MachineCode *code, guint loop)
{
    const Region *region = code_region(code, loop);
    g_autoptr(GArray) blocks = indexes_new();
    for (guint rank = region->first_block; rank < region->end_block; rank++)
        if (region_holds(code, loop, index_at(code->ranked, rank)))
            g_array_append_vals(blocks, &g_array_index(code->ranked, guint, rank), 1);
    const Changes changes = find_changes(code, blocks);
    g_autofree Registers *leaving = g_new0(Registers, region->end_block - region->first_block);
    blocks_for_each (block, code, blocks) {
        // Where paths meet, which of two values a register holds may vary though neither does.
        Registers varying = block->predecessors->len > 1 ? changes.written_twice : 0;
        array_for_each (const guint, from, block->predecessors)
            varying |=
                code_block(code, *from)->rank < block->rank && region_holds(code, loop, *from)
                    ? leaving[*from - region->first_block]
                    : changes.written;
        leaving[index_at(blocks, block_index) - region->first_block] =
            mark_block(code, block, &changes, varying, block->region == loop);
    }
    g_array_unref(changes.stores);
}
