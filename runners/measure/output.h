// Whether a program printed the right thing.
#pragma once

#include <glib.h>

typedef struct {
    double tolerance; // relative, for numbers; it also frees the spacing around them
    gboolean typed;   // the model is a user's file: a BOM, CRLF and the last newline do not count
} OutputRule;

// NULL when they match, else the first line that differs, in words.
char *output_difference(GBytes *model, GBytes *actual, OutputRule rule);
// The file, with each of `paths` blanked out: a program may print its own name or folder, which
// differ from cell to cell.
GBytes *output_read(const char *file, const char *const *paths, GError **error);
