// What `gcc -Q --help=optimizers` and `--help=params` say is in force.
#pragma once

#include <glib.h>

// Interned strings.
typedef struct {
    const char *name; // "-ftree-pre", "-fvect-cost-model=", "--param=max-unroll-times="
    const char *flag; // the one that would set it so: "-fno-tree-pre"
} GccOption;

// GccOption, in the order of the text.
GArray *gcc_options_parse(const char *text);
// NULL when there is none of that name, which must be interned.
const GccOption *gcc_options_find(const GArray *options, const char *name);
// The flag that switches off an option that is on; else NULL. The caller frees it.
char *gcc_option_negation(const GccOption *option);
