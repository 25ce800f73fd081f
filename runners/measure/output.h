// Whether a program printed the right thing.
#pragma once

#include <glib.h>

typedef struct {
    double tolerance; // relative, for numbers; it also frees the spacing around them
    gboolean typed;   // the model is a user's file: a BOM, CRLF and the last newline do not count
} OutputRule;

// NULL when they match, else the first line that differs, in words.
char *output_difference(GBytes *model, GBytes *actual, OutputRule rule);
gboolean output_is_binary(GBytes *output);
// Whether it holds only white space.
gboolean output_is_blank(GBytes *output);
// The file, with each of `paths` blanked out: a program may print its own name or folder, which
// differ from cell to cell.
GBytes *output_read(const char *file, const char *const *paths, GError **error);

// The lines of a self-timing program's output that say what it computed, and not how fast.
typedef struct {
    GBytes *lines; // NULL until there is an output
    gboolean is_unordered;
} SteadyLines;

// Starts from one right output, less the lines that match one of `patterns` or look like a
// timing, a date or a description of the build.
SteadyLines steady_lines_new(GBytes *output, const char *const *patterns);
// Drops the lines that another right output does not have equally often.
void steady_lines_narrow(SteadyLines *steady, GBytes *output);
// NULL when the output has them all, else the first that it lacks, in words.
char *steady_lines_difference(const SteadyLines *steady, GBytes *output, double tolerance);
