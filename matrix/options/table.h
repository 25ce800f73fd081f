// The table of compiler options, for GCC and Clang alike. Only options.c and price.c read it.
//
// A row speaks of an option in its plain spelling: the positive form, with any operand joined to
// it and without the words that only pass it on. So "-fno-plt" is "-fplt", "-U X" is "-DX",
// "-Xlinker -z -Xlinker now" is "-Wl,-z" and "-Wl,now", and "-Wl,-plugin-opt=-x" is "-mllvm-x".
#pragma once

#include "matrix/options/price.h"

typedef enum {
    TAKES_OPERAND = 1 << 0, // as the next word, or joined; `names` are then plain words
    WORTH_TRYING = 1 << 1,  // when the compiler lists it, in the search for a cure
    // The options of a row are separate settings. Without these, the last one of all counts.
    EACH_NAME = 1 << 2,
    EACH_VALUE = 1 << 3,
    ANY_CHANGE = 1 << 4, // no value keeps what another does, so `on` and `off` are not used
} OptionTrait;

typedef struct {
    const char *names; // a regular expression for the whole of the plain spelling
    guint traits;
    Cost cost;        // COST_NONE: it keeps the program's meaning, whatever its value
    const char *what; // that is given up. Rows with the same text are values of one setting
    // How much of `what` the positive and the negative form keep. The compiler's default is 0.
    int on, off;
    int needs, has;      // for COST_CPUS: the oldest level of CPU that has it, and that it implies
    const char *implies; // the options that it stands for
    OptionPhase phase;
} OptionRow;

// The first row that matches counts. It ends with a row for everything, and then NULL names.
extern const OptionRow option_table[];

typedef struct {
    const char *typed; // with its operand; interned, as is the next
    const char *plain;
    gboolean is_negative;
    const OptionRow *row;
} Option;

// Option, in order.
GArray *options_read(const char *const *words);
