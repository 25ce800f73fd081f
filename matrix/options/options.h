// How to read a compiler's command line.
#pragma once

#include "matrix/options/table.h"

typedef struct {
    const char *typed; // with its operand; interned, as is the next
    const char *plain;
    gboolean is_negative;
    const OptionRow *row;
} CompilerOption;

// CompilerOption, in order.
GArray *options_read(const char *const *words);

// Of the option that `words` begin with: 2 when the next word is its operand, else 1.
guint option_length(char *const *words);
OptionPhase option_phase(const char *word);
// Whether `word`, which is one of `words`, is the operand of the option before it.
gboolean option_is_operand(char *const *words, char *const *word);
// Appends the option that `words` begin with, and its operand.
void option_append(char ***list, char *const *words);
// Those that take the next word as an operand, with a space around each. The caller frees it.
char *options_with_operand(void);

// The flags that a compiler has in force, as far as its predefined macros (from -dM) show them and
// they give something up. `macros` may be NULL.
char **options_of_macros(const char *macros);

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot have them.
// Over each option or file of a command line, stepping over operands.
#define options_for_each(option, words)                                                            \
    for (char *const *option = (words); *(option); (option) += option_length(option))
// NOLINTEND(bugprone-macro-parentheses)

// Whether the compiler's own list should offer these flags to the search for a cure: they are known
// to change the code, to leave the ABI alone, and to be for neither instrumenting nor hardening.
gboolean options_are_worth_trying(const char *const *flags);

// Those that bear on the code, fit to publish: without folders, and without the value of a macro
// unless it is one digit or is among the `typed` words. Of two equal ones the last stays.
char **options_to_show(const char *const *words, const char *const *typed);
