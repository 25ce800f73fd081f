// What `objdump -d --no-show-raw-insn` prints, with or without -r. llvm-objdump prints the same.
#pragma once

#include <glib.h>

typedef struct {
    guint64 address;
    const char *symbol;    // the one under whose heading it stands, or ""
    const char *text;      // with spaces for tabs
    const char *relocated; // in an object file, the symbol that the linker is to put in; or NULL
} ListedInstruction;

// ListedInstruction. Their strings point into `listing`, which this cuts up.
GArray *objdump_parse(char *listing);
