#include "matrix/experiment/selector.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

// Names are matched as typed, and failing that without the spaces around them. `lack` starts the
// error.
static int find_name(char **names, const char *name, const char *lack, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(name));
    const char *const spellings[] = {name, bare, axis_plain_level(bare)};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        for (int index = 0; names[index]; index++)
            if (strcmp(names[index], spellings[i]) == 0)
                return index;
    g_autofree char *advice = word_suggest(name, WORDS(names));
    fail_input(error, "%s '%s'; %s", lack, name, advice);
    return NO_INDEX;
}

static gboolean parse_pair(const Grid *grid, char *pair, int *selector, GError **error)
{
    char *level_name = strchr(pair, '=');
    if (!level_name)
        return fail_input(error, "'%s' is not axis=level (a comma inside a level is written \\,)",
                          pair);
    *level_name++ = '\0';

    g_autofree char **axes = g_new0(char *, grid->axes->len + 1);
    pointers_for_each (const Axis, axis, grid->axes)
        axes[axis_index] = axis->name;
    const int index = find_name(axes, pair, "there is no axis", error);
    if (index == NO_INDEX)
        return FALSE;
    const Axis *axis = grid_axis(grid, (guint)index);
    if (selector[index] != NO_INDEX)
        return fail_input(error, "axis '%s' is named twice, but a cell has one level of each",
                          axis->name);

    g_autofree char **levels = g_new0(char *, axis->levels->len + 1);
    pointers_for_each (const Level, level, axis->levels)
        levels[level_index] = level->name;
    g_autofree char *lack = g_strdup_printf("axis '%s' has no level", axis->name);
    selector[index] = find_name(levels, level_name, lack, error);
    return selector[index] != NO_INDEX;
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
