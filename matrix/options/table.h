// The table of compiler options, for GCC and Clang alike. Only options.c and price.c read it.
//
// A row speaks of an option in its plain spelling: the positive form, with any operand joined to
// it and without the words that only pass it on. So "-fno-plt" is "-fplt", "-U X" is "-DX",
// "-Xlinker -z -Xlinker now" is "-Wl,-z" and "-Wl,now", and "-Wl,-plugin-opt=-x" is "-mllvm-x".
#pragma once

#include <glib.h>

// The part of the compiler's work that an option is for.
typedef enum {
    OPTION_CODE, // compiling, and under LTO the link too
    OPTION_MACROS,
    OPTION_HEADERS,
    OPTION_LANGUAGE,
    OPTION_MESSAGES, // warnings, remarks and debugging information
    OPTION_OUTPUT,   // which files are written
    OPTION_TOOLS,    // which programs the driver runs
    OPTION_PROFILE,  // LTO and PGO
    OPTION_LINK,
    OPTION_INPUT, // a file, or how to read those that follow
} OptionPhase;

typedef enum {
    COST_NONE = 0,
    COST_RESULTS = 1 << 0, // a correct program may compute something else
    COST_SAFETY = 1 << 1,  // a fault in the program may do more harm
    COST_CPUS = 1 << 2,
    COST_ABI = 1 << 3, // it may not work with code that was built without it
    COST_UNKNOWN = 1 << 4,
} Cost;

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
