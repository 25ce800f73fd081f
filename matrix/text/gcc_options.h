// What `gcc -Q --help=optimizers`, `=params`, `=target` and `=common` say.
#pragma once

#include "matrix/text/option_values.h"

// Interned strings.
typedef struct {
    const char *name; // "-ftree-pre", "-fvect-cost-model=", "--param=max-unroll-times="
    const char *flag; // the one that would set it so: "-fno-tree-pre"
} GccOption;

// GccOption: those in force, in the order of the text.
GArray *gcc_options_parse(const char *text);
// OptionValue: each switch the other way, each other choice, and each number low and high.
GArray *gcc_options_alternatives(const char *text);
