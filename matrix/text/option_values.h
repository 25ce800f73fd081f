// What GCC, Clang and LLVM say of their own options: those in force, and the other settings that
// they could be given.
#pragma once

#include <glib.h>

// Interned strings.
typedef struct {
    const char *option; // the same for all the settings of one option
    const char *flag;
    gboolean is_number;
} OptionValue;

// -fno-x for -fx, -mx for -mno-x, and so on. The caller frees it.
char *flag_opposite(const char *flag);

// Interned strings.
typedef struct {
    const char *name; // "-ftree-pre", "-fvect-cost-model=", "--param=max-unroll-times="
    const char *flag; // the one that would set it so: "-fno-tree-pre"
} GccOption;

// These two read `gcc -Q --help=optimizers`, `=params`, `=target` and `=common`.
// GccOption: those in force, in the order of the text.
GArray *gcc_options_parse(const char *text);
// OptionValue: each switch the other way, each other choice, and each number low and high.
GArray *gcc_options_alternatives(const char *text);

// Each of these returns OptionValue.
// From `--autocomplete=-`: both forms of each -f and -m flag that has two.
GArray *clang_options_switches(const char *completions);
// From `-mllvm --help-list-hidden`, which has the types, and `-mllvm -print-all-options`, which has
// the values in force. The flags are those to follow -mllvm.
GArray *clang_options_hidden(const char *help, const char *in_force);
// From `-target-feature +help`: "+name" and "-name" for each feature.
GArray *clang_options_features(const char *help);
