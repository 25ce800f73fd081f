// What one instruction does, as far as it bears on speed. Each architecture is one file that fills
// in an Architecture, and one entry in hot_code.c.
#pragma once

#include <glib.h>

typedef enum {
    TRAIT_SPILL,  // stores a register in a fixed stack slot
    TRAIT_RELOAD, // reads such a slot
    TRAIT_CALL,
    TRAIT_INDIRECT_CALL,
    TRAIT_DIVISION,
    TRAIT_VECTOR,
    TRAIT_COUNT,
} Trait;

typedef struct {
    guint mask; // by Trait
    guint vector_bits;
    gboolean leaves; // control does not go on to the next instruction
} Traits;

typedef struct {
    const char *format; // as objdump names it
    // `texts` are one symbol's instructions in order, as objdump prints them.
    void (*read)(const char *const *texts, guint count, Traits *traits);
} Architecture;

extern const Architecture x86_64_architecture;
