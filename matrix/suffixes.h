// The suffixes that compilers add to a function's name, as in "sort.constprop.0.cold".
#pragma once

#include <glib.h>

typedef enum {
    SUFFIX_SPECIALISED = 1 << 0, // a copy for constant arguments
    SUFFIX_RESHAPED = 1 << 1,    // a copy with other parameters, or a part that was split off
    SUFFIX_COLD = 1 << 2,        // the part that is not expected to run
    SUFFIX_UNIQUE = 1 << 3,      // it only keeps two names apart
    SUFFIX_CLONE = SUFFIX_SPECIALISED | SUFFIX_RESHAPED,
} SuffixKind;

// Whether it has a suffix of one of these kinds.
gboolean symbol_has_suffix(const char *symbol, guint kinds);
// The name without its suffixes, which a demangler may have printed as " [clone .isra.0]".
char *symbol_without_suffixes(const char *symbol);
