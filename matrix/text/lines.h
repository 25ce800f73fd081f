// What the parsers share: text freed of what terminals, editors and mail added, and the means to
// pick it apart. Callers own the results.
#pragma once

#include <glib.h>

// A number with decimals, in any locale. Bounded, so that no sum of them overflows.
#define DECIMAL "\\d{1,12}[.,]\\d{1,12}"

// Takes any bytes. The lines are UTF-8 without colours, quoting or trailing space, and their only
// white space is spaces and tabs.
char **lines_split(const char *text);
// What a program that failed had to say: its last line that is no heading, no part of an indented
// trace and no build tool's summary. NULL if there is none, as when `text` is NULL.
char *lines_last_message(const char *text);
// Reads a number without thousands separators, whose decimal mark is a dot or a comma.
double decimal_read(const char *text);
// `text`, trimmed, with each run of white space as one space.
char *name_tidy(const char *text);
// The same, interned, so the caller does not own it.
const char *name_intern(const char *text);
