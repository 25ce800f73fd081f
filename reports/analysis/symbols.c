#include "reports/analysis/symbols.h"

#include "matrix/each.h"

#include <string.h>

const GArray *profile_of_cell(const Analysis *analysis, guint cell)
{
    static const GArray none = {NULL, 0};
    return analysis_outcome(analysis, cell)->status == STATUS_OK
               ? assessment_readings(analysis->assessment, cell)->profile
               : &none;
}

static int compare_identities(gconstpointer a, gconstpointer b)
{
    const SymbolShare *x = a, *y = b;
    if (x->name != y->name)
        return strcmp(x->name, y->name);
    return x->object != y->object ? strcmp(x->object, y->object) : g_strcmp0(x->file, y->file);
}

SORT_KEY(hottest_first, SymbolShare, item->samples, FALLING)

GArray *symbols_of_cell(const Analysis *analysis, guint cell)
{
    const GArray *profile = profile_of_cell(analysis, cell);
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(SymbolShare));
    array_for_each (const ProfileRow, row, profile) {
        SymbolShare share = {row->object, row->symbol, .samples = row->samples};
        if (row->leaf && row->leaf_object)
            share = (SymbolShare){row->leaf_object, row->leaf, .samples = row->samples};
        else if (row->in_program)
            share.file = row->host_file;
        if (row->samples > 0)
            g_array_append_val(symbols, share);
    }
    g_array_sort(symbols, compare_identities);

    const double total = (double)profile_samples(profile),
                 seconds = analysis_profiled_seconds(analysis, cell);
    guint kept = 0;
    for (guint i = 0; i < symbols->len; i++) {
        SymbolShare symbol = g_array_index(symbols, SymbolShare, i);
        if (kept &&
            compare_identities(&symbol, &g_array_index(symbols, SymbolShare, kept - 1)) == 0)
            symbol.samples += g_array_index(symbols, SymbolShare, --kept).samples;
        symbol.share = (double)symbol.samples / total;
        symbol.seconds = symbol.share * seconds;
        g_array_index(symbols, SymbolShare, kept++) = symbol;
    }
    g_array_sort(g_array_set_size(symbols, kept), hottest_first);
    return symbols;
}
