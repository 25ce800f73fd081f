#include "matrix/stats/interest.h"

#include "matrix/each.h"
#include "matrix/sort.h"

// By the end of the interval nearest to no change, as findings are ranked.
POINTER_SORT_KEY(compare_sizes, Comparison, comparison_strength(item), FALLING)

GPtrArray *interest_changes(const Assessment *assessment)
{
    GPtrArray *changes = g_ptr_array_new();
    for (Verdict wanted = VERDICT_SLOWER; wanted <= VERDICT_FASTER && changes->len == 0; wanted++)
        array_for_each (Comparison, comparison, assessment->comparisons)
            if (comparison->pair.neighbours && comparison->judgement.verdict == wanted &&
                comparison->layout.state != LAYOUT_EXPLAINS)
                g_ptr_array_add(changes, comparison);
    g_ptr_array_sort(changes, compare_sizes);
    return changes;
}

const Comparison *interest_headline(const Assessment *assessment)
{
    g_autoptr(GPtrArray) changes = interest_changes(assessment);
    return changes->len ? changes->pdata[0] : NULL;
}

GArray *interest_cells(const Assessment *assessment, const GPtrArray *changes, guint most)
{
    GArray *cells = cell_list_new();
    pointers_for_each (const Comparison, change, changes)
        cell_list_add_pair(cells, assessment_holders(assessment, change->pair), most);
    return cells;
}
