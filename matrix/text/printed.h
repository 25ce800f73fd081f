// The figures that a program prints about itself.
#pragma once

#include "matrix/experiment/metric.h"
#include "matrix/owner.h"

// How a figure was written. Two figures are of one thing, in one unit, only if they agree in this.
typedef struct {
    const char *label, *unit; // interned: the words before it and after it
    char decimal_mark;        // 0 where it has none
    char group_mark;          // between thousands; likewise
    gboolean is_ambiguous;    // 1,234 or 1.234
    gboolean is_overwritten;  // the program went back to the start of its line, and printed more
    guint output;             // which of the outputs has it
    guint lines;              // how many have such a figure; 0 when that is free to vary
} FigureForm;

// What one run said of one metric.
typedef struct {
    PrintedMetric metric; // its strings are interned
    double value;         // above 0, or NAN when there is a `problem`
    double real_time;     // of a benchmark whose `value` is one thread's CPU time; else 0
    double step;          // of its last digit; 0 when that is too fine to matter
    char *problem;        // a clause that starts with "it" or "the"
    gboolean skipped;     // the problem is the program's own choice, and no fault
    char *line;           // where a pattern found it, for messages
    FigureForm form;
} PrintedFigure;

DEFINE_CLEAR(PrintedFigure, printed_figure_clear, problem, line)
// PrintedFigure; it clears them.
GArray *printed_figures_new(void);
// Borrowed; NULL when there is none of that name.
const PrintedFigure *printed_figures_find(const GArray *figures, const char *name);

// A metric's pattern, as it is matched against output.
GRegex *printed_pattern_compile(const char *pattern);
// The output without the middle of any very long word. No figure is there, and a pattern could take
// hours over a million digits.
GBytes *printed_output_shorten(GBytes *output);
// The last match of the metric's pattern in the first of `outputs` that has one. They are
// shortened, and end with NULL.
PrintedFigure printed_figure_read(const PrintedMetric *metric, GBytes *const *outputs);
// Why the figure cannot be compared with the model, which is from another run; NULL if it can.
char *printed_figure_mismatch(const PrintedFigure *model, const PrintedFigure *figure);
