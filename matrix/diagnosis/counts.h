// Executed instructions, added up by source line and class, in both cells of a counted Contrast.
#pragma once

#include "matrix/diagnosis/contrast.h"

// Each instruction counts under one class.
typedef struct {
    const char *name;              // as the JSON has it
    const char *singular, *plural; // in a sentence
    guint classes;                 // InstructionClass
} CountClass;

typedef struct {
    const CountClass *class;
    guint source_line;
    const Instruction *row; // that gives the line its name
    const Operation *at;    // the cell's that runs most often; NULL where only the base has any
    double base, cell;
} LineCount;

const CountClass *count_class_of(const Operation *operation);
// LineCount, the largest growth first. Without a `site`, they are of the whole program.
GArray *counts_by_line(const Contrast *contrast, const Site *site);

typedef struct {
    double base, cell;
} CountSum;

// Of those with that class and that line; NULL and 0 match any.
CountSum counts_add_up(const GArray *counts, const CountClass *class, guint source_line);
// The line that grew most within the class that grew most; NULL when no class grew. Compilers put
// the same instruction on different lines, so a line alone can grow where nothing has.
const LineCount *counts_most_grown(const GArray *counts);
// "12", "1.5" or "153 million".
char *count_in_words(double count);
