// Reading a command's arguments. All that it gives lasts as long as the process.
#pragma once

#include <glib.h>

// It has one of `text`, `list` and `flag`. A table of them ends with {0}.
typedef struct {
    const char *name;
    const char *value; // its name in the help; NULL for a `flag`
    const char *help;  // NULL for an option that is not for people
    const char **text; // the last value given
    char ***list;      // every value
    gboolean *flag;
    const char **second;        // for an option with two values
    const char *const *choices; // the only values; `text` has the first by default
    gboolean is_optional;       // the value is "" unless it comes after an =
    char letter;
} Option;

typedef struct {
    const Option *options; // may be NULL
    const char *wanted;    // what to give: "one results folder"
    guint least, most;     // operands
    char ***after_dashes;  // if this is set, it gets the operands that follow --
    const char *note;      // for the help, besides what help.txt has; may be NULL
} Usage;

// Returns the operands. `shared` are more options, or NULL. --help and a mistake end the process.
char **options_parse(const Usage *usage, const Option *shared, char **arguments);
// Ends the process, for a mistake in the arguments.
G_NORETURN void options_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Starts the clock of --time-limit. `typed` may be NULL, for none.
void options_start_time_limit(const char *typed);
