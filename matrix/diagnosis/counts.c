#include "matrix/diagnosis/counts.h"

#include <math.h>

// The first that fits counts.
static const CountClass count_classes[] = {
    {"call", "call", "calls", CLASS_ANY_CALL},
    {"division", "division", "divisions", CLASS_DIVISION},
    {"multiply", "multiply", "multiplies", CLASS_MULTIPLY},
    {"stack", "stack access", "stack accesses", CLASS_STACK},
    {"string", "string instruction", "string instructions", CLASS_STRING},
    {"jump", "jump", "jumps", CLASS_JUMP | CLASS_RETURN},
    {"branch", "branch", "branches", CLASS_BRANCH},
    {"store", "store", "stores", CLASS_STORE},
    {"load", "load", "loads", CLASS_LOAD},
    {"vector", "vector instruction", "vector instructions", CLASS_VECTOR},
    {"select", "select", "selects", CLASS_SELECT},
    {"move", "register move", "register moves", CLASS_MOVE},
    {"arithmetic", "arithmetic instruction", "arithmetic instructions", CLASS_ANY},
};

const CountClass *count_class_of(const Operation *operation)
{
    const CountClass *class = count_classes;
    while (!operation_is(operation, class->classes))
        class ++;
    return class;
}

// `indexes` is for array_enter, by line and class.
static void add_operation(GArray *counts, GHashTable *indexes, const MachineCode *code,
                          const Operation *operation, gboolean is_cell)
{
    const CountClass *class = count_class_of(operation);
    gpointer key = GSIZE_TO_POINTER(operation->source_line * G_N_ELEMENTS(count_classes) +
                                    (gsize)(class - count_classes));
    const guint index =
        array_enter(counts, indexes, key, &(LineCount){.class = class, operation->source_line});
    LineCount *count = &g_array_index(counts, LineCount, index);
    if (!count->row) {
        // An instruction without a line counts for the one before it.
        const Operation *named = operation;
        while (named->row->line <= 0 && named > code_operation(code, 0) &&
               named[-1].source_line == operation->source_line)
            named--;
        count->row = named->row;
    }
    if (!is_cell) {
        count->base += operation->executed;
        return;
    }
    count->cell += operation->executed;
    if (!count->at || operation->executed > count->at->executed)
        count->at = operation;
}

// `regions` are guint, or NULL for all.
static void add_side(GArray *counts, GHashTable *indexes, const MachineCode *code,
                     const GArray *regions, gboolean is_cell)
{
    for (guint i = 0; i < (regions ? regions : code->regions)->len; i++) {
        g_autoptr(GPtrArray) operations =
            region_operations(code, regions ? index_at(regions, i) : i);
        pointers_for_each (const Operation, operation, operations)
            if (operation->executed > 0)
                add_operation(counts, indexes, code, operation, is_cell);
    }
}

SORT_KEY(most_grown_first, LineCount, item->cell - item->base, FALLING)

GArray *counts_by_line(const Contrast *contrast, const Site *site)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(LineCount));
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    add_side(counts, indexes, contrast->cell_code, site ? site->cell.regions : NULL, TRUE);
    add_side(counts, indexes, contrast->base_code, site ? site->base.regions : NULL, FALSE);
    g_array_sort(counts, most_grown_first);
    return counts;
}

CountSum counts_add_up(const GArray *counts, const CountClass *class, guint source_line)
{
    CountSum sum = {0};
    array_for_each (const LineCount, count, counts)
        if ((!class || count->class == class) &&
            (!source_line || count->source_line == source_line)) {
            sum.base += count->base;
            sum.cell += count->cell;
        }
    return sum;
}

const LineCount *counts_most_grown(const GArray *counts)
{
    const CountClass *chief = NULL;
    double most = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(count_classes); i++) {
        const CountSum sum = counts_add_up(counts, &count_classes[i], 0);
        chief = sum.cell - sum.base > most ? &count_classes[i] : chief;
        most = MAX(most, sum.cell - sum.base);
    }
    array_for_each (const LineCount, count, counts)
        if (count->class == chief)
            return count;
    return NULL;
}

char *count_in_words(double count)
{
    if (count >= 999.5e6)
        return g_strdup_printf("%.2f billion", count / 1e9);
    if (count >= 1e6)
        return g_strdup_printf("%.3g million", count / 1e6);
    return g_strdup_printf("%g", round(10 * count) / 10);
}
