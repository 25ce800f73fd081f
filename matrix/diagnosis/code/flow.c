// Basic blocks and loops. A long symbol has gaps where nothing ran, and an edge into one is
// dropped.
#include "matrix/diagnosis/code/machine_code.h"

#define ENDS_FLOW (CLASS_JUMP | CLASS_RETURN)
#define NO_REGION G_MAXUINT

static int compare_addresses(const void *address, const void *operation)
{
    return ORDER(*(const gint64 *)address, ((const Operation *)operation)->row->address);
}

static const Operation *find_target(const MachineCode *code, guint first, guint end,
                                    const Operation *jump)
{
    return operation_is(jump, CLASS_BRANCH | CLASS_JUMP)
               ? bsearch(&jump->target, code_operation(code, first), end - first, sizeof *jump,
                         compare_addresses)
               : NULL;
}

static gboolean falls_through(const Operation *operation)
{
    return !operation_is(operation, ENDS_FLOW) &&
           operation->row->address + operation->row->bytes == operation[1].row->address;
}

static void add_blocks(MachineCode *code, guint first, guint end)
{
    g_autofree gboolean *starts = g_new0(gboolean, end - first + 1);
    gboolean pads = FALSE;
    for (guint i = first; i < end; i++) {
        const Operation *operation = code_operation(code, i),
                        *target = find_target(code, first, end, operation);
        if (target)
            starts[target - code_operation(code, first)] = TRUE;
        starts[i - first] |= pads && !operation_is(operation, CLASS_NOP);
        pads = operation_is(operation, ENDS_FLOW) || (pads && operation_is(operation, CLASS_NOP));
        starts[i + 1 - first] |=
            i + 1 == end || operation_is(operation, CLASS_BRANCH) || !falls_through(operation);
    }
    for (guint start = first, i = first; i < end; i++) {
        code_operation(code, i)->block = code->blocks->len;
        if (!starts[i + 1 - first])
            continue;
        const BasicBlock block = {start, i, indexes_new(), indexes_new(), .region = NO_REGION};
        g_array_append_val(code->blocks, block);
        start = i + 1;
    }
}

static void add_edge(const MachineCode *code, guint from, guint to)
{
    g_array_append_val(code_block(code, from)->successors, to);
    g_array_append_val(code_block(code, to)->predecessors, from);
}

static gboolean is_padding(const MachineCode *code, const BasicBlock *block)
{
    operations_for_each (operation, code, block)
        if (!operation_is(operation, CLASS_NOP))
            return FALSE;
    return block->predecessors->len == 0;
}

// A jump table is data, so an indirect jump is taken to reach each block that nothing else does.
// Where there is none, it leaves the function.
static void add_edges(const MachineCode *code, const Region *symbol, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        const Operation *jump = code_operation(code, i),
                        *target = find_target(code, first, end, jump);
        if (target)
            add_edge(code, jump->block, target->block);
    }
    g_autoptr(GArray) landings = indexes_new();
    for (guint i = symbol->first_block; i < symbol->end_block; i++) {
        const BasicBlock *block = code_block(code, i);
        if (i > symbol->first_block && is_padding(code, block))
            continue;
        if (i > symbol->first_block && block->predecessors->len == 0)
            g_array_append_val(landings, i);
        if (block->last + 1 < end && falls_through(code_operation(code, block->last)))
            add_edge(code, i, i + 1);
    }
    for (guint i = first; i < end; i++) {
        Operation *jump = code_operation(code, i);
        const gint64 offset = jump->target - jump->row->symbol_start;
        const gboolean is_indirect = operation_is(jump, CLASS_INDIRECT);
        if (!operation_is(jump, CLASS_JUMP))
            continue;
        if (is_indirect ? landings->len < 2 || jump->row->target
                        : offset < 0 || offset >= jump->row->symbol_bytes)
            jump->classes |= CLASS_TAIL_CALL;
        for (guint j = 0; is_indirect && !operation_is(jump, CLASS_TAIL_CALL) && j < landings->len;
             j++) {
            add_edge(code, jump->block, index_at(landings, j));
            code_block(code, index_at(landings, j))->is_landing = TRUE;
        }
    }
}

// A depth-first search, by each block's place in its symbol.
typedef struct {
    guint entered, left; // how many blocks had been entered by then; 0 before
    guint next_edge;
} Visit;

// Ranks the blocks, and returns them in the order in which they were entered.
static GArray *search_blocks(const MachineCode *code, const Region *symbol, Visit *visits)
{
    GArray *order = indexes_new();
    g_autoptr(GArray) stack = indexes_new();
    guint rank = symbol->end_block;
    for (guint root = symbol->first_block; root < symbol->end_block; root++) {
        if (!visits[root - symbol->first_block].entered)
            g_array_append_val(stack, root);
        while (stack->len) {
            const guint index = index_at(stack, stack->len - 1);
            BasicBlock *block = code_block(code, index);
            Visit *visit = &visits[index - symbol->first_block];
            if (!visit->entered)
                visit->entered = g_array_append_val(order, index)->len;
            if (visit->next_edge < block->successors->len) {
                const guint next = index_at(block->successors, visit->next_edge++);
                if (!visits[next - symbol->first_block].entered)
                    g_array_append_val(stack, next);
                continue;
            }
            visit->left = order->len;
            block->rank = --rank;
            g_array_index(code->ranked, guint, rank) = index;
            g_array_set_size(stack, stack->len - 1);
        }
    }
    return order;
}

// Adds those predecessors of `block` that the search reached through `header`.
static void add_predecessors(const BasicBlock *block, const Region *symbol, const Visit *visits,
                             guint header, GArray *pending)
{
    const Visit *top = &visits[header - symbol->first_block];
    array_for_each (const guint, from, block->predecessors) {
        const guint entered = visits[*from - symbol->first_block].entered;
        if (entered >= top->entered && entered <= top->left)
            g_array_append_val(pending, *from);
    }
}

// A loop is what leads back to its header. Those inside it have been found already.
static void add_loop(const MachineCode *code, const Region *symbol, const Visit *visits,
                     guint header)
{
    g_autoptr(GArray) pending = indexes_new();
    add_predecessors(code_block(code, header), symbol, visits, header, pending);
    if (pending->len == 0)
        return;
    Region loop = *symbol;
    loop.parent = (int)symbol->symbol;
    loop.header = header;
    const guint own = code_block(code, header)->region = code->regions->len;
    g_array_append_val(code->regions, loop);
    blocks_for_each (block, code, pending) {
        if (block->region == NO_REGION) {
            block->region = own;
            add_predecessors(block, symbol, visits, header, pending);
            continue;
        }
        Region *inner = code_region(code, block->region);
        while (inner->parent != (int)symbol->symbol)
            inner = code_region(code, (guint)inner->parent);
        if (inner != code_region(code, own)) {
            inner->parent = (int)own;
            add_predecessors(code_block(code, inner->header), symbol, visits, header, pending);
        }
    }
}

void flow_add_symbol(MachineCode *code, guint first, guint end)
{
    Region symbol = {NO_INDEX, code->regions->len, code->blocks->len, code->blocks->len, .time = 0};
    add_blocks(code, first, end);
    symbol.end_block = code->blocks->len;
    g_array_append_val(code->regions, symbol);
    g_array_set_size(code->ranked, symbol.end_block);
    add_edges(code, &symbol, first, end);

    g_autofree Visit *visits = g_new0(Visit, symbol.end_block - symbol.first_block);
    g_autoptr(GArray) order = search_blocks(code, &symbol, visits);
    for (guint i = order->len; i-- > 0;)
        add_loop(code, &symbol, visits, index_at(order, i));
    for (guint i = symbol.first_block; i < symbol.end_block; i++)
        if (code_block(code, i)->region == NO_REGION)
            code_block(code, i)->region = symbol.symbol;
}

gboolean region_holds(const MachineCode *code, guint region, guint block)
{
    int around = (int)code_block(code, block)->region;
    while (around != NO_INDEX && around != (int)region)
        around = code_region(code, (guint)around)->parent;
    return around != NO_INDEX;
}
