// The machine code of some functions, apart from where it lies and how it is padded.
#pragma once

#include "matrix/owner.h"

typedef struct {
    GChecksum *sum;
    guint length;
    GHashTable *mix; // each operation, interned, to how often it occurs
} Code;

Code *code_new(void);
DEFINE_FREE(Code, code_free, (sum, g_checksum_free), mix)

// Adds what `objdump -dr --no-show-raw-insn` lists of the symbols that are one of `names`, or a
// clone or part of one. NULL stands for all. Only the first `mixed` names count towards the mix.
void code_add_listing(Code *code, const char *listing, const char *const *names, guint mixed);
// Interned. Nothing can be added afterwards.
const char *code_digest(Code *code);
// How unlike their mixes of operations are; an operation that only one of them has counts most.
double code_distance(const Code *a, const Code *b);
