#include "matrix/experiment/selector.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

// Names are matched as typed, and failing that without the spaces around them.
static int find_name(const GPtrArray *names, const char *name)
{
    g_autofree char *bare = g_strstrip(g_strdup(name));
    guint index = 0;
    const char *const spellings[] = {name, bare, axis_plain_level(bare)};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_ptr_array_find_with_equal_func((GPtrArray *)names, spellings[i], g_str_equal, &index))
            return (int)index;
    return NO_INDEX;
}

static char *suggest(GPtrArray *names, const char *name)
{
    g_ptr_array_add(names, NULL);
    return word_suggest(name, WORDS(names->pdata));
}

static gboolean parse_pair(const Grid *grid, char *pair, int *selector, GError **error)
{
    char *level_name = strchr(pair, '=');
    if (!level_name)
        return fail_input(error, "'%s' is not axis=level (a comma inside a level is written \\,)",
                          pair);
    *level_name++ = '\0';

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < grid->axes->len; i++)
        g_ptr_array_add(names, grid_axis(grid, i)->name);
    const int index = find_name(names, pair);
    if (index == NO_INDEX) {
        g_autofree char *advice = suggest(names, pair);
        return fail_input(error, "there is no axis '%s'; %s", pair, advice);
    }
    const Axis *axis = grid_axis(grid, (guint)index);
    if (selector[index] != NO_INDEX)
        return fail_input(error, "axis '%s' is named twice, but a cell has one level of each",
                          axis->name);

    g_ptr_array_set_size(names, 0);
    for (guint i = 0; i < axis->levels->len; i++)
        g_ptr_array_add(names, axis_level(axis, i)->name);
    selector[index] = find_name(names, level_name);
    if (selector[index] == NO_INDEX) {
        g_autofree char *advice = suggest(names, level_name);
        return fail_input(error, "axis '%s' has no level '%s'; %s", axis->name, level_name, advice);
    }
    return TRUE;
}

int *selector_parse(const Grid *grid, const char *text, GError **error)
{
    g_autofree int *selector = g_new0(int, grid->axes->len);
    for (guint i = 0; i < grid->axes->len; i++)
        selector[i] = NO_INDEX;
    g_auto(GStrv) pairs = pattern_split("(?<!\\\\),", text);
    if (!pairs[0]) {
        fail_input(error, "the selector is empty; write axis=level");
        return NULL;
    }
    for (char **escaped = pairs; *escaped; escaped++) {
        g_autoptr(GString) pair = g_string_new(*escaped);
        g_string_replace(pair, "\\,", ",", 0);
        if (!parse_pair(grid, pair->str, selector, error))
            return NULL;
    }
    return g_steal_pointer(&selector);
}

int selector_find_cell(const Grid *grid, const char *text, const char *option, GError **error)
{
    for (guint cell = 0; cell < grid->cells->len && grid->axes->len == 1; cell++)
        if (strcmp(grid_level_name(grid, 0, grid_cell(grid, cell)->levels[0]), text) == 0)
            return (int)cell;
    g_autofree char *selector = grid->axes->len == 1 && !strchr(text, '=')
                                    ? g_strconcat(grid_axis(grid, 0)->name, "=", text, NULL)
                                    : g_strdup(text);
    g_autofree int *levels = selector_parse(grid, selector, error);
    if (!levels) {
        fail_at(error, option);
        return NO_INDEX;
    }
    for (guint axis = 0; axis < grid->axes->len; axis++)
        levels[axis] = MAX(levels[axis], 0);
    const int cell = grid_find(grid, levels);
    g_autofree char *id = grid_format(grid, levels);
    if (cell == NO_INDEX)
        fail_input(error, "%s: the run had no cell %s", option, id);
    return cell;
}
