// One source function's hot code in one cell, or one side's of a site: the basic blocks that hold
// nine tenths of its samples.
#pragma once

#include "matrix/diagnosis/contrast.h"

typedef struct {
    const MachineCode *code;
    const char *name, *file; // NULL for a site
    GArray *blocks;          // guint: all that it has samples in, hottest first
    guint hot_blocks;        // how many of them are hot
    gint64 samples;          // with those of the libraries that it calls
    const char *host;        // the function whose body holds the hottest block
    gint64 symbol_bytes;     // the size of that body
    int loop_offset;         // of the hottest loop within its cache line; -1 without one
    guint instructions, bytes;
    guint vector_bits; // the widest that has any weight
} HotCode;

// `name` and `file` must be strings of the code's results; no `file` matches any. NULL when none of
// its samples were disassembled.
HotCode *hot_code_new(const MachineCode *code, const char *name, const char *file);
HotCode *hot_code_of_site(const SiteSide *side);
DEFINE_FREE(HotCode, hot_code_free, blocks)

// 0 for an operation of another function.
gint64 hot_code_samples(const HotCode *hot, const Operation *operation);

typedef struct {
    guint count;
    double weight; // their share of the instructions, each block weighed by samples
} ClassCount;

// The hot instructions with any of `classes` and none of `but`.
ClassCount hot_code_count(const HotCode *hot, guint classes, guint but);
// Whether its architecture is one whose instructions are sorted into classes.
static inline gboolean hot_code_has_classes(const HotCode *hot)
{
    return hot && hot->code->architecture;
}
