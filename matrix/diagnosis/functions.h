// What changed between two profiles, by source function and in time. Percentages would mislead,
// and so would symbols: a function that is no longer inlined is a new symbol but no new cost.
// Times are shares of the base's whole.
#pragma once

#include "matrix/diagnosis/hot_code.h"

// What a change must exceed. Hundreds of functions are tested at once, and samples are not quite
// independent.
#define FUNCTION_STANDARD_ERRORS 3.5

// Part of a function's time, by what it called or by what called it. The strings are the results'.
typedef struct {
    const char *name, *object;
    gint64 samples;
    double time;
} CallShare;

typedef struct {
    double time;
    gint64 samples, inlined_samples, cold_samples;
    gint64 hosted_samples;     // in its bodies, with whatever was inlined there
    const ProfileRow *hottest; // NULL without samples
    GArray *callees;           // CallShare, largest first: libraries, stubs and the kernel
    GArray *callers;           // likewise: the functions that called it or inlined it
    GPtrArray *symbols;        // where its samples fell, hottest first
    guint bodies;              // its own symbols, sampled or not, less cold parts
    guint clones;              // those of them that the compiler specialised or split off
    const char *inlined_in;    // the symbol with most of its inlined samples
    HotCode *code;             // NULL where it was not disassembled
} FunctionSide;

// What the cell has, against the base. These may cost nothing; only a rule finds a cause.
typedef enum {
    FUNCTION_INLINED = 1 << 0,
    FUNCTION_OUTLINED = 1 << 1,
    FUNCTION_CLONES = 1 << 2, // more or fewer
    FUNCTION_COLD = 1 << 3,
    FUNCTION_NEW = 1 << 4, // only the cell has samples in it
    FUNCTION_GONE = 1 << 5,
    FUNCTION_VECTORISED = 1 << 6,
    FUNCTION_UNVECTORISED = 1 << 7,
    FUNCTION_SPILLS = 1 << 8,
} FunctionNews;

typedef struct {
    const char *name, *file; // the results'; `file` may be NULL
    FunctionSide base, cell;
    gboolean beyond_noise; // the change in time
    guint news;            // FunctionNews
} FunctionChange;

// FunctionChange for each function that changed beyond sampling error, in time or otherwise; the
// largest first. `ratio_error` is the standard error of the log of the two cells' ratio.
GPtrArray *functions_compare(const Contrast *contrast, double ratio_error);
// Of the program's own functions, the one that gained most time beyond noise; or NULL.
const FunctionChange *functions_most_slowed(const GPtrArray *functions);
// The time of the share of that name, or 0.
double call_time(const GArray *shares, const char *name);

static inline double function_growth(const FunctionChange *function)
{
    return function->cell.time - function->base.time;
}
