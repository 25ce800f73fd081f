#include "runners/search/charge.h"

#include "matrix/error.h"
#include "runners/measure/failure.h"

// The working cell of the stored run that has the same binary, or NO_INDEX.
static int find_cell(const Search *search, const CellResults *side)
{
    const WorkloadResults *stored = search_workload(search);
    for (guint cell = 0; side->outcome.digest && cell < stored->cell_count; cell++)
        if (stored->cells[cell].outcome.status == STATUS_OK &&
            g_strcmp0(stored->cells[cell].outcome.digest, side->outcome.digest) == 0)
            return (int)cell;
    return NO_INDEX;
}

static gboolean has_timed_a_step(const Search *search)
{
    const GArray *steps = search_workload(search)->search_steps;
    for (guint i = 0; i < steps->len; i++) {
        const SearchStep *step = &g_array_index(steps, SearchStep, i);
        if (step->search == search->record.number && step->rounds > 0)
            return TRUE;
    }
    return FALSE;
}

// A binary that has never worked in this search may only miss an input, or its machine. And a first
// run is held to the output of the first side, which may be no cell.
static gboolean is_its_own_fault(const Search *search, const WorkloadResults *sides,
                                 const CellResults *side)
{
    return side->trials->len > 0 ||
           (has_timed_a_step(search) && find_cell(search, &sides->cells[0]) != NO_INDEX);
}

gboolean charge_failed_cells(Search *search, const char *label)
{
    const WorkloadResults *sides = store_results(search->context.store)->workloads->pdata[0];
    for (const CellResults *side = sides->cells; side < sides->cells + sides->cell_count; side++) {
        const GArray *runs = side->failed_runs;
        const int cell =
            runs->len && side->outcome.status != STATUS_OK ? find_cell(search, side) : NO_INDEX;
        if (cell == NO_INDEX || !is_its_own_fault(search, sides, side))
            continue;
        for (guint i = 0; i < runs->len; i++) {
            FailedRun run = g_array_index(runs, FailedRun, i);
            run.step = label;
            failure_put(search->spec.store, (Place){search->spec.workload, (guint)cell}, run,
                        side->outcome.log_tail);
        }
        if (store_commit(search->spec.store, &search->error))
            g_set_error(&search->error, OPTMATRIX_ERROR, ERROR_CELL_FAILED,
                        "%s failed during the search, and its status is now %s: %s",
                        grid_cell(search->context.results->grid, (guint)cell)->id,
                        status_names[side->outcome.status], side->outcome.detail);
        return FALSE;
    }
    return TRUE;
}
