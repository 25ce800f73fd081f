#include "matrix/diagnosis/hot_code.h"

#define HOT_SHARE 0.9
// Less than this is a prologue or a lone move, not vector code.
#define LEAST_VECTOR_WEIGHT 0.02

static gboolean is_own(const HotCode *hot, const Instruction *row)
{
    return !hot->name || (row->function == hot->name && (!hot->file || row->file == hot->file));
}

gint64 hot_code_samples(const HotCode *hot, const Operation *operation)
{
    return is_own(hot, operation->row) ? operation->row->samples + operation->row->callee_samples
                                       : 0;
}

static gint64 block_samples(const HotCode *hot, guint index)
{
    gint64 samples = 0;
    operations_for_each (operation, hot->code, code_block(hot->code, index))
        samples += hot_code_samples(hot, operation);
    return samples;
}

static int compare_heat(gconstpointer a, gconstpointer b, gpointer hot)
{
    return ORDER(block_samples(hot, *(const guint *)b), block_samples(hot, *(const guint *)a));
}

// With `bits`, only vectors of that width.
static ClassCount count(const HotCode *hot, guint classes, guint but, guint bits)
{
    ClassCount total = {0};
    for (guint i = 0; i < hot->hot_blocks; i++) {
        const BasicBlock *block = code_block(hot->code, index_at(hot->blocks, i));
        guint found = 0;
        operations_for_each (operation, hot->code, block) {
            // Code that is merely inlined beside this function's is not held against it.
            found += (is_own(hot, operation->row) || operation->row->host == hot->name) &&
                     operation_is(operation, classes) && !operation_is(operation, but) &&
                     (!bits || operation->vector_bits == bits);
        }
        total.count += found;
        total.weight += (double)block_samples(hot, index_at(hot->blocks, i)) /
                        (double)hot->samples * found / block_length(block);
    }
    return total;
}

ClassCount hot_code_count(const HotCode *hot, guint classes, guint but)
{
    return count(hot, classes, but, 0);
}

static void summarise(HotCode *hot)
{
    const MachineCode *code = hot->code;
    g_array_sort_with_data(hot->blocks, compare_heat, hot);
    for (gint64 covered = 0; (double)covered < HOT_SHARE * (double)hot->samples;
         hot->hot_blocks++) {
        const BasicBlock *block = code_block(code, index_at(hot->blocks, hot->hot_blocks));
        covered += block_samples(hot, index_at(hot->blocks, hot->hot_blocks));
        hot->instructions += block_length(block);
        operations_for_each (operation, code, block)
            hot->bytes += (guint)operation->row->bytes;
    }
    for (guint bits = 128; bits <= 512; bits *= 2)
        if (count(hot, CLASS_VECTOR, 0, bits).weight >= LEAST_VECTOR_WEIGHT)
            hot->vector_bits = bits;
    const Region *hottest = code_region(code, code_block(code, index_at(hot->blocks, 0))->region);
    const Instruction *start = region_start(code, hottest);
    hot->host = start->host;
    hot->symbol_bytes = start->symbol_bytes;
    hot->loop_offset = region_is_loop(hottest) ? (int)(start->address % CACHE_LINE_BYTES) : -1;
}

static HotCode *gather(const MachineCode *code, const char *name, const char *file,
                       const SiteSide *side)
{
    g_autoptr(HotCode) hot =
        NEW(HotCode, .code = code, .name = name, .file = file, .blocks = indexes_new());
    for (guint i = 0; i < code->blocks->len; i++) {
        gboolean belongs = !side;
        for (guint j = 0; !belongs && j < side->regions->len; j++)
            belongs = index_at(side->regions, j) == code_block(code, i)->region;
        const gint64 samples = belongs ? block_samples(hot, i) : 0;
        hot->samples += samples;
        if (samples)
            g_array_append_val(hot->blocks, i);
    }
    if (hot->samples == 0)
        return NULL;
    summarise(hot);
    return g_steal_pointer(&hot);
}

HotCode *hot_code_new(const MachineCode *code, const char *name, const char *file)
{
    return gather(code, name, file, NULL);
}

HotCode *hot_code_of_site(const SiteSide *side)
{
    return gather(side->code, NULL, NULL, side);
}
