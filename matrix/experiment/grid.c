#include "matrix/experiment/grid.h"

#include "matrix/error.h"

enum { MAX_COMBINATIONS = 1000000 };

DEFINE_FREE(Cell, cell_free, id, (levels, g_free))

Grid *grid_new(void)
{
    Grid *grid = g_new0(Grid, 1);
    grid->axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_free);
    grid->cells = g_ptr_array_new_with_free_func((GDestroyNotify)cell_free);
    grid->index_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    return grid;
}

const Axis *grid_axis(const Grid *grid, guint index)
{
    return grid->axes->pdata[index];
}

const Cell *grid_cell(const Grid *grid, guint index)
{
    return grid->cells->pdata[index];
}

const char *grid_level_name(const Grid *grid, guint axis, int level)
{
    return axis_level(grid_axis(grid, axis), (guint)level)->name;
}

gboolean grid_has_only_variants(const Grid *grid)
{
    return grid->axes->len == 1 && strcmp(grid_axis(grid, 0)->name, "variant") == 0;
}

const char *grid_cell_name(const Grid *grid, guint cell)
{
    return grid_has_only_variants(grid) ? grid_level_name(grid, 0, grid_cell(grid, cell)->levels[0])
                                        : grid_cell(grid, cell)->id;
}

char *grid_format(const Grid *grid, const int *levels)
{
    GString *id = g_string_sized_new(64);
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        if (levels[axis] == NO_INDEX ||
            (levels[axis] == 0 && g_str_equal(grid_axis(grid, axis)->name, TRIED_AXIS)))
            continue;
        if (id->len)
            g_string_append_c(id, ',');
        g_string_append_c(g_string_append(id, grid_axis(grid, axis)->name), '=');
        for (const char *c = grid_level_name(grid, axis, levels[axis]); *c; c++) {
            if (*c == ',')
                g_string_append_c(id, '\\');
            g_string_append_c(id, *c);
        }
    }
    return g_string_free(id, FALSE);
}

void grid_add_cell(Grid *grid, const int *levels)
{
    Cell *cell = g_new0(Cell, 1);
    cell->id = grid_format(grid, levels);
    cell->levels = g_memdup2(levels, grid->axes->len * sizeof *levels);
    g_ptr_array_add(grid->cells, cell);
    g_hash_table_insert(grid->index_by_id, cell->id, GUINT_TO_POINTER(grid->cells->len));
}

gboolean grid_matches(const Grid *grid, const int *selector, const int *levels)
{
    for (guint i = 0; i < grid->axes->len; i++)
        if (selector[i] != NO_INDEX && selector[i] != levels[i])
            return FALSE;
    return TRUE;
}

static gboolean any_matches(const Grid *grid, const GPtrArray *selectors, const int *levels)
{
    for (guint i = 0; selectors && i < selectors->len; i++)
        if (grid_matches(grid, selectors->pdata[i], levels))
            return TRUE;
    return FALSE;
}

// Counts like an odometer, the last axis fastest.
static gboolean next_combination(const Grid *grid, int *levels)
{
    for (guint axis = grid->axes->len; axis-- > 0;) {
        if (++levels[axis] < (int)grid_axis(grid, axis)->levels->len)
            return TRUE;
        levels[axis] = 0;
    }
    return FALSE;
}

gboolean grid_fill(Grid *grid, const GPtrArray *exclude, const GPtrArray *only, GError **error)
{
    double combinations = 1;
    for (guint axis = 0; axis < grid->axes->len; axis++)
        combinations *= grid_axis(grid, axis)->levels->len;
    if (combinations > MAX_COMBINATIONS)
        return fail_input(error, "the axes make %.0f combinations; the limit is %d", combinations,
                          MAX_COMBINATIONS);

    const gboolean narrowed = only && only->len;
    g_autofree int *levels = g_new0(int, grid->axes->len);
    do {
        if (!any_matches(grid, exclude, levels) && (!narrowed || any_matches(grid, only, levels)))
            grid_add_cell(grid, levels);
    } while (next_combination(grid, levels));
    return grid->cells->len ||
           fail_input(error, "no cell is left after 'exclude'%s", narrowed ? " and --only" : "");
}

int grid_find(const Grid *grid, const int *levels)
{
    g_autofree char *id = grid_format(grid, levels);
    return GPOINTER_TO_INT(g_hash_table_lookup(grid->index_by_id, id)) - 1;
}

int grid_find_with(const Grid *grid, guint cell, guint axis, int level)
{
    g_autofree int *levels =
        g_memdup2(grid_cell(grid, cell)->levels, grid->axes->len * sizeof *levels);
    levels[axis] = level;
    return grid_find(grid, levels);
}

int grid_differing_axis(const Grid *grid, guint a, guint b)
{
    int found = NO_INDEX;
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        if (grid_cell(grid, a)->levels[axis] == grid_cell(grid, b)->levels[axis])
            continue;
        if (found != NO_INDEX)
            return NO_INDEX;
        found = (int)axis;
    }
    return found;
}

static void add_neighbour(const Grid *grid, GArray *pairs, guint cell, guint axis, int level)
{
    const int base = grid_find_with(grid, cell, axis, level);
    if (base == NO_INDEX)
        return;
    const Pair pair = {.base = (guint)base, .cell = cell, .axis = (int)axis, .neighbours = TRUE};
    g_array_append_val(pairs, pair);
}

GArray *grid_pairs(const Grid *grid, guint baseline)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint cell = 0; cell < grid->cells->len; cell++) {
        const guint first = pairs->len;
        for (guint axis = 0; axis < grid->axes->len; axis++) {
            const int level = grid_cell(grid, cell)->levels[axis];
            if (level > 0)
                add_neighbour(grid, pairs, cell, axis, 0);
            if (level > 1)
                add_neighbour(grid, pairs, cell, axis, level - 1);
        }
        gboolean has_baseline = cell == baseline;
        for (guint i = first; i < pairs->len; i++)
            has_baseline |= g_array_index(pairs, Pair, i).base == baseline;
        if (!has_baseline) {
            const Pair pair = {baseline, cell, grid_differing_axis(grid, baseline, cell), FALSE};
            g_array_insert_val(pairs, first, pair);
        }
    }
    return pairs;
}
