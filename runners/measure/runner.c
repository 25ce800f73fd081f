#include "runners/measure/runner.h"

#include "matrix/each.h"
#include "runners/process/folder.h"

DEFINE_CLEAR(Entry, entry_clear, detail)

GArray *entries_new(void)
{
    GArray *entries = g_array_new(FALSE, TRUE, sizeof(Entry));
    g_array_set_clear_func(entries, (GDestroyNotify)entry_clear);
    return entries;
}

void model_clear(Model *model)
{
    g_clear_pointer(&model->output, g_bytes_unref);
    g_clear_pointer(&model->steady.lines, g_bytes_unref);
    g_clear_pointer(&model->figures, g_array_unref);
    *model = (Model){0};
}

void runner_clear(Runner *runner)
{
    model_clear(&runner->model);
    g_clear_pointer(&runner->figures, g_hash_table_unref);
    g_clear_pointer(&runner->written, g_strfreev);
    g_clear_pointer(&runner->logged, g_hash_table_unref);
}

const WorkloadResults *runner_results_at(const Runner *runner, guint place)
{
    return store_results(runner->store)->workloads->pdata[place];
}

const WorkloadResults *runner_results(const Runner *runner)
{
    return runner_results_at(runner, runner->index);
}

const char *runner_cell_id(const Runner *runner, guint cell)
{
    return grid_cell(runner->grid, cell)->id;
}

// All of one length, since a longer path moves the program's stack.
char *runner_slot_path(const Runner *runner, guint slot, const char *ending)
{
    return g_strdup_printf("%s/" SCRATCH_NAME "/%02u%s", runner->results_folder, slot, ending);
}

GArray *runner_places(const Runner *runner)
{
    return results_siblings(store_results(runner->store), runner->index);
}

void runner_put(Runner *runner, TableId table, guint cell, const void *record)
{
    g_autoptr(GArray) places = runner_places(runner);
    array_for_each (const guint, place, places)
        store_put(runner->store, table, (Place){*place, cell}, record);
}

void runner_put_record(Runner *runner, const WorkloadRecord *record)
{
    g_autoptr(GArray) places = runner_places(runner);
    array_for_each (const guint, place, places) {
        WorkloadRecord own = *record;
        own.name = runner_results_at(runner, *place)->record.name;
        own.least_rounds = runner_results_at(runner, *place)->record.least_rounds;
        store_put(runner->store, TABLE_WORKLOADS, (Place){*place, 0}, &own);
    }
}
