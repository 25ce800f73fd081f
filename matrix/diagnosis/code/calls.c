// Where calls lead.
#include "matrix/diagnosis/code/machine_code.h"

#include <string.h>

static int find_callee(const MachineCode *code, const Operation *call, gboolean by_name)
{
    array_for_each (const Region, region, code->regions) {
        const Instruction *start = region_start(code, region);
        if (!region_is_loop(region) &&
            (by_name ? strcmp(start->symbol, call->target_name) == 0
                     : start->symbol_start == call->target && start->object == call->row->object))
            return (int)region_index;
    }
    return NO_INDEX;
}

// Such as __popcountdi2: linked into the program, but no part of its source.
static gboolean is_compiler_helper(const Operation *call, const ProfileRow *callee)
{
    return g_str_has_prefix(call->target_name, "__") && (!callee || !callee->host_file) &&
           call->row->file;
}

static void resolve(const MachineCode *code, GHashTable *symbols, Operation *call)
{
    g_autofree char *name = g_strdup(call->row->target);
    if (!name)
        return;
    char *suffix = strrchr(name, '@');
    if (suffix) {
        *suffix = '\0';
        call->classes &= ~CLASS_INDIRECT;
    }
    call->target_name = g_intern_string(name);
    call->callee = find_callee(code, call, suffix != NULL);
    const ProfileRow *caller = g_hash_table_lookup(symbols, call->row->symbol),
                     *callee = g_hash_table_lookup(symbols, name);
    if (suffix && caller && callee)
        call->classes |= caller->object == callee->object ? CLASS_INTERPOSED : 0;
    else if (suffix || is_compiler_helper(call, callee))
        call->classes |= CLASS_LIBRARY_CALL;
}

// Shares `time` among the calls of those classes (to `callee`, unless that is NO_INDEX) by the
// time of their blocks, which is all that tells how often they run.
static gboolean charge(const MachineCode *code, guint classes, int callee, double time)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    double total = 0;
    array_for_each (Operation, call, code->operations)
        if (operation_is(call, classes) && (callee == NO_INDEX || call->callee == callee)) {
            g_ptr_array_add(calls, call);
            total += block_of(code, call)->time;
        }
    if (total <= 0)
        return FALSE;
    pointers_for_each (Operation, call, calls)
        call->callee_time += time * block_of(code, call)->time / total;
    return TRUE;
}

static void charge_helper(const MachineCode *code, guint symbol)
{
    const Region *region = code_region(code, symbol);
    double time = 0;
    for (guint i = region->first_block; i < region->end_block; i++)
        time += code_block(code, i)->time;
    if (time == 0 || region_start(code, region)->file ||
        !charge(code, CLASS_LIBRARY_CALL, (int)symbol, time))
        return;
    for (guint i = region->first_block; i < region->end_block; i++)
        code_block(code, i)->time = 0;
}

// Without call stacks, time in libraries and in the PLT stands apart from its callers.
static void charge_outside_time(const MachineCode *code)
{
    const GArray *profile = code->records->profile;
    double in_libraries = 0, in_plt = 0;
    array_for_each (const ProfileRow, row, profile) {
        if (row->callee)
            return;
        if (strcmp(row->symbol, "[plt]") == 0)
            in_plt += (double)row->samples;
        else if (!row->in_program && strstr(row->object, ".so"))
            in_libraries += (double)row->samples;
    }
    charge(code, CLASS_LIBRARY_CALL, NO_INDEX, in_libraries * code->sample_time);
    charge(code, CLASS_LIBRARY_CALL | CLASS_INTERPOSED, NO_INDEX, in_plt * code->sample_time);
}

void calls_resolve(MachineCode *code)
{
    if (code->operations->len == 0)
        return;
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal); // to a ProfileRow
    array_for_each (ProfileRow, row, code->records->profile)
        if (row->in_program)
            g_hash_table_insert(symbols, (gpointer)row->symbol, row);
    array_for_each (Operation, operation, code->operations)
        if (operation_is(operation, CLASS_ANY_CALL))
            resolve(code, symbols, operation);
    array_for_each (const Region, region, code->regions)
        if (!region_is_loop(region))
            charge_helper(code, region_index);
    charge_outside_time(code);
}
