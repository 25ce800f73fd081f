// "lto=on,pgo=off": levels that a cell must all have. Parsed, it is one level for each axis,
// NO_INDEX where any will do.
#pragma once

#include "matrix/experiment/grid.h"

// Free the result with g_free.
int *selector_parse(const Grid *grid, const char *text, GError **error);
// The one cell that `option` names, or NO_INDEX. An axis that is left out takes its first level.
// With one axis, a level will do.
int selector_find_cell(const Grid *grid, const char *text, const char *option, GError **error);
