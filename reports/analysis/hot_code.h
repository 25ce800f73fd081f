// One source function's hot code in one cell: the basic blocks that hold nine tenths of its
// samples, the loops around them, and what their instructions do.
#pragma once

#include "matrix/results/results.h"
#include "reports/analysis/traits.h"

enum { CACHE_LINE_BYTES = 64 };

// Instructions `first` to `last` of the cell's rows.
typedef struct {
    guint first, last;
    gint64 samples; // the function's own
    gboolean is_loop;
} Region;

typedef struct {
    const GArray *rows; // the cell's Instructions
    const char *name, *file;
    gint64 samples;
    GArray *regions;     // Region, hottest first
    Region hottest;      // the hottest block, or the loop around it
    const char *host;    // the function whose body holds the hottest
    gint64 symbol_bytes; // the size of that body
    int loop_offset;     // of the hottest loop within its cache line; -1 without one
    guint shape;         // equal for hottest regions with the same mnemonics
    guint instructions, bytes;

    gboolean has_traits; // FALSE for an architecture that is only listed
    guint counts[TRAIT_COUNT];
    double weights[TRAIT_COUNT]; // their share of the instructions, each block weighed by samples
    guint vector_bits;           // the widest that has any weight
} HotCode;

// Borrows from `cell`, whose strings `name` and `file` must be; no `file` matches any. NULL when
// none of its samples were disassembled.
HotCode *hot_code_new(const CellResults *cell, const char *name, const char *file);
void hot_code_free(HotCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HotCode, hot_code_free)

// Whether the other side has the instructions of `code`'s hottest region too, however few samples
// they drew there; and with `in_place`, at the same offset in a cache line.
gboolean hot_code_recurs(const HotCode *code, const HotCode *other, gboolean in_place);
// Whether any of its regions has instructions that the other side lacks. If none has, the counts
// differ only because a lukewarm block made the cut on one side.
gboolean hot_code_has_news(const HotCode *code, const HotCode *other);

static inline const Instruction *hot_code_row(const HotCode *code, guint index)
{
    return &g_array_index(code->rows, Instruction, index);
}
