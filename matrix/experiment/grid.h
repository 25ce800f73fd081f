// The cells of an experiment: which exist, what they are called, and which are compared.
// Axes, levels and cells are known by their index.
#pragma once

#include "matrix/experiment/axis.h"

enum { NO_INDEX = -1 };

// Its levels are the flags that `why` adds to a cell. No experiment file can name it.
#define TRIED_AXIS "+"

typedef struct {
    char *id;    // "lto=on,pgo=off"
    int *levels; // one for each axis
} Cell;

typedef struct {
    GPtrArray *axes;  // Axis
    GPtrArray *cells; // Cell
    GHashTable *index_by_id;
    guint baseline;
} Grid;

typedef struct {
    guint base, cell;
    int axis;            // the only one on which they differ, or NO_INDEX
    gboolean neighbours; // as opposed to a cell set against the baseline for context
} Pair;

Grid *grid_new(void);
DEFINE_FREE(Grid, grid_free, index_by_id, cells, axes)

const Axis *grid_axis(const Grid *grid, guint index);
const Cell *grid_cell(const Grid *grid, guint index);
const char *grid_level_name(const Grid *grid, guint axis, int level);
// As `compare` makes it. Its cells go by the names of their levels.
gboolean grid_has_only_variants(const Grid *grid);
// What a cell is called in a sentence.
const char *grid_cell_name(const Grid *grid, guint cell);
// "lto=on,pgo=off". An axis whose level is NO_INDEX is left out, as is TRIED_AXIS at its first.
char *grid_format(const Grid *grid, const int *levels);

// Copies `levels`.
void grid_add_cell(Grid *grid, const int *levels);
// Whether `levels` has every level of `selector`, a result of selector_parse.
gboolean grid_matches(const Grid *grid, const int *selector, const int *levels);
// Adds every combination that matches no selector of `exclude` and, if `only` has any, one of
// those. Both hold results of selector_parse.
gboolean grid_fill(Grid *grid, const GPtrArray *exclude, const GPtrArray *only, GError **error);
// NO_INDEX when there is no such cell.
int grid_find(const Grid *grid, const int *levels);
// The cell that is `cell` but for one level, or NO_INDEX.
int grid_find_with(const Grid *grid, guint cell, guint axis, int level);
// The only axis on which two cells differ, or NO_INDEX.
int grid_differing_axis(const Grid *grid, guint a, guint b);
// Pair: every cell against `baseline` and against its neighbours, each pair once.
GArray *grid_pairs(const Grid *grid, guint baseline);
