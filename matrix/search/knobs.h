// Flags that are known to bear on each symptom of a regression.
#pragma once

#include <glib.h>

typedef enum {
    SYMPTOM_LOST_CLONE = 1 << 0,
    SYMPTOM_LOST_INLINING = 1 << 1,
    SYMPTOM_NEW_VECTORS = 1 << 2,
    SYMPTOM_LOST_VECTORS = 1 << 3,
    SYMPTOM_COLD_CODE = 1 << 4,
    SYMPTOM_SPILLS = 1 << 5,
    SYMPTOM_ALIGNMENT = 1 << 6,
} Symptom;

typedef struct {
    guint symptoms; // Symptom
    const char *flags;
} Knob;

// Each ends with NULL flags. Of two that do the same, the narrower comes first. Not every version
// of a compiler has every one.
extern const Knob gcc_knobs[], clang_knobs[];
