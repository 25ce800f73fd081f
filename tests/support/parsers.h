// Every parser written here, as a function of any bytes: for libFuzzer, and for the tests' own
// seeded mutations. Each may write into the current folder.
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    void (*parse)(const char *bytes, gsize size);
    const char *seeds; // a shell command that leaves valid input in the current folder
} Parser;

enum { PARSER_COUNT = 7 };
extern const Parser parsers[PARSER_COUNT];
