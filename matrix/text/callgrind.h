// What Valgrind's callgrind writes with --dump-instr=yes --dump-line=no --collect-jumps=yes
// --branch-sim=yes, and
// with positions and strings left uncompressed.
#pragma once

#include <glib.h>

typedef struct {
    gint64 executed, taken, missed;
} AddressCounts;

// From an address, as a pointer, to its AddressCounts.
GHashTable *address_counts_new(void);
// Makes an entry of zeros if there is none.
AddressCounts *address_counts_at(GHashTable *counts, guint64 address);
// Adds the counts of the object whose path ends with `ending`.
void callgrind_add(GHashTable *counts, const char *text, const char *ending);
