// Preprocessed translation units as one file that a person can read: the user's headers and macros
// are expanded, and the system's headers are only named.
#pragma once

#include "matrix/owner.h"

typedef struct {
    gboolean expands_all; // the system's headers too
    char **headers;       // #include lines, and the #define lines that steer those; may be NULL
    GString *body;
    GHashTable *seen; // the lines of earlier units, by their place
    char **files;     // the user's own that were read, as the compiler names them; may be NULL
} SourceText;

SourceText *source_new(gboolean expands_all);
DEFINE_FREE(SourceText, source_free, headers, files, body, seen)

// Adds what `cc -E -dI -dD` printed, less the lines of headers that an earlier unit had.
void source_add_unit(SourceText *source, const char *preprocessed);
// One body for two: it is `slow` where `macro` is defined, and otherwise `fast`.
char *source_of_either(const char *fast, const char *slow, const char *macro);

// Those that are not blank.
int text_count_lines(const char *text);
// Its size, however it is laid out.
gsize text_weight(const char *text);
