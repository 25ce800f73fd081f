// Call stacks as flame graph tools read them: frames joined by ";", then microseconds of one run.
// Stacks start with the workload and the cell, each where there are several.
#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/selector.h"
#include "reports/analysis/subject.h"
#include "reports/export/export.h"

#include <math.h>
#include <string.h>

static char *with_frame(const char *stack, const char *frame)
{
    g_autofree char *name = g_strdelimit(g_strdup(frame ? frame : "[unknown]"), ";\n\r", ':');
    return stack ? g_strjoin(";", stack, name, NULL) : g_steal_pointer(&name);
}

// One that is no ancestor of a sample gets no line; one that is sampled never rounds to nothing.
static void put_stack(FILE *out, const char *stack, gint64 samples, double microseconds_each)
{
    if (samples)
        (void)fprintf(out, "%s %.0f\n", stack, fmax(1, (double)samples * microseconds_each));
}

static void put_cell(FILE *out, const char *root, const Analysis *analysis, guint cell)
{
    const CellResults *readings = assessment_readings(analysis->assessment, cell);
    const double each = 1e6 * analysis_profiled_seconds(analysis, cell) /
                        (double)profile_samples(readings->profile);
    g_autoptr(GPtrArray) stacks = g_ptr_array_new_with_free_func(g_free);
    array_for_each (const CallNode, node, readings->calls) {
        g_ptr_array_add(stacks,
                        with_frame(node->caller == NO_INDEX ? root : stacks->pdata[node->caller],
                                   node->function));
        put_stack(out, stacks->pdata[node_index], node->samples, each);
    }
    // Without call stacks, a function is still seen inside the one that inlined it.
    for (guint i = 0; readings->calls->len == 0 && i < readings->profile->len; i++) {
        const ProfileRow *row = &g_array_index(readings->profile, ProfileRow, i);
        g_autofree char *host = with_frame(root, row->host);
        g_autofree char *own = row->inlined ? with_frame(host, row->function) : g_strdup(host);
        g_autofree char *whole = row->callee ? with_frame(own, row->callee) : g_strdup(own);
        put_stack(out, whole, row->samples, each);
    }
}

gboolean folded_write(FILE *out, const GPtrArray *analyses, const char *workload, const char *cell,
                      GError **error)
{
    const Results *results = analyses_results(analyses);
    const Grid *grid = results->grid;
    const int only = cell ? selector_find_cell(grid, cell, "--cell", error) : NO_INDEX;
    if ((cell && only == NO_INDEX) || !subject_check_workload(results, workload, error))
        return FALSE;
    gboolean any = FALSE;
    pointers_for_each (const Analysis, analysis, analyses) {
        const char *name = analysis->workload->record.name;
        g_autofree char *outer = analyses->len > 1 && !workload ? with_frame(NULL, name) : NULL;
        for (guint j = 0; j < grid->cells->len && (!workload || strcmp(workload, name) == 0); j++) {
            if ((cell && (int)j != only) ||
                assessment_readings(analysis->assessment, j)->profile->len == 0)
                continue;
            g_autofree char *root = grid->cells->len > 1 && !cell
                                        ? with_frame(outer, grid_cell_name(grid, j))
                                        : g_strdup(outer);
            put_cell(out, root, analysis, j);
            any = TRUE;
        }
    }
    return any || fail_input(error, "there are no stacks, since %s was profiled in that run",
                             cell || workload ? "none of that" : "no cell");
}
