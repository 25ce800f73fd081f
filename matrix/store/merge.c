#include "matrix/store/merge.h"

#include "matrix/each.h"

typedef struct {
    Store *store;
    guint workload, end; // the task's first entry goes to one, and its further metrics to the other
    guint count;
    const char *node;
    const RunRecord *node_run;
    gboolean is_first;
} Merge;

static Place place_of(const Merge *merge, Place own)
{
    return (Place){own.workload ? merge->end + own.workload - 1 : merge->workload, own.cell};
}

static gboolean copy_row(void *data, TableId table, Place place, const void *record)
{
    const Merge *merge = data;
    place = place_of(merge, place);
    switch (table) {
    case TABLE_RUNS:
    case TABLE_LEVELS:
    case TABLE_CELLS:
        break;
    case TABLE_CONDITIONS:
    case TABLE_EVENTS:
        for (guint i = 0; i < merge->count; i++)
            store_put(merge->store,
                      table == TABLE_EVENTS ? TABLE_NODE_EVENTS : TABLE_NODE_CONDITIONS,
                      place_of(merge, (Place){i, 0}), record);
        break;
    case TABLE_WORKLOADS: {
        WorkloadRecord workload = *(const WorkloadRecord *)record;
        workload.node = merge->node;
        workload.cpu = merge->node_run->cpu;
        workload.cpus = merge->node_run->cpus;
        workload.kernel = merge->node_run->kernel;
        workload.system = merge->node_run->system;
        workload.sampler = merge->node_run->sampler;
        workload.cpu_count = merge->node_run->cpu_count;
        workload.memory_node = merge->node_run->memory_node;
        workload.samples_kernel = merge->node_run->samples_kernel;
        store_put(merge->store, table, place, &workload);
        break;
    }
    default:
        // Every task repeats what is true of the whole run.
        if (tables[table].scope != SCOPE_RUN || merge->is_first)
            store_put(merge->store, table, place, record);
    }
    return TRUE;
}

gboolean store_merge_workload(Store *store, guint workload, Store *from, const char *node,
                              GError **error)
{
    const GPtrArray *workloads = store_results(store)->workloads;
    const Results *task = store_results(from);
    Merge merge = {store, workload, workloads->len, task->workloads->len, node, &task->run, TRUE};
    pointers_for_each (const WorkloadResults, results, workloads)
        merge.is_first &= !results->record.node;
    // The entries come first, since the node's conditions and events go into each.
    if (!store_each_row(from, TABLE_WORKLOADS, copy_row, &merge, error))
        return FALSE;
    for (int table = 0; table < TABLE_COUNT; table++)
        if (table != TABLE_WORKLOADS &&
            !store_each_row(from, (TableId)table, copy_row, &merge, error))
            return FALSE;
    return TRUE;
}
