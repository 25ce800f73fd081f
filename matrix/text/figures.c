#include "matrix/text/figures.h"

#include "matrix/each.h"
#include "matrix/sort.h"

#include <math.h>
#include <string.h>

GArray *figures_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Figure));
}

Figure *figures_entry(const GArray *figures, const char *name)
{
    array_for_each (Figure, figure, figures)
        if (strcmp(figure->name, name) == 0)
            return figure;
    return NULL;
}

void figures_add(GArray *figures, const char *name, double value)
{
    Figure *known = figures_entry(figures, name);
    if (known)
        known->value += value;
    else
        g_array_append_vals(figures, &(Figure){g_intern_string(name), value}, 1);
}

double figures_find(const GArray *figures, const char *name)
{
    const Figure *figure = figures_entry(figures, name);
    return figure ? figure->value : NAN;
}

double figures_sum(const GArray *figures)
{
    double sum = 0;
    array_for_each (const Figure, figure, figures)
        sum += figure->value;
    return sum;
}

static int compare_values(gconstpointer a, gconstpointer b)
{
    const Figure *x = a, *y = b;
    const int by_value = ORDER(y->value, x->value);
    return by_value ? by_value : strcmp(x->name, y->name);
}

GArray *figures_ranked(const GArray *figures)
{
    GArray *ranked = g_array_append_vals(figures_new(), figures->data, figures->len);
    g_array_sort(ranked, compare_values);
    return ranked;
}
