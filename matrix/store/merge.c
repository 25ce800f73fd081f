#include "matrix/store/merge.h"

#include "matrix/results/node.h"

typedef struct {
    Store *store;
    guint workload;
    const char *node;
    const RunRecord *node_run;
    gboolean is_first;
} Merge;

static gboolean copy_row(void *data, TableId table, Place place, const void *record)
{
    const Merge *merge = data;
    place.workload = merge->workload;
    switch (table) {
    case TABLE_RUNS:
    case TABLE_LEVELS:
    case TABLE_CELLS:
        break;
    case TABLE_CONDITIONS:
        store_put(merge->store, TABLE_NODE_CONDITIONS, place, record);
        break;
    case TABLE_EVENTS:
        store_put(merge->store, TABLE_NODE_EVENTS, place, record);
        break;
    case TABLE_WORKLOADS: {
        WorkloadRecord workload = *(const WorkloadRecord *)record;
        workload_record_set_node(&workload, merge->node, merge->node_run);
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
    Merge merge = {store, workload, node, &store_results(from)->run, TRUE};
    const GPtrArray *workloads = store_results(store)->workloads;
    for (guint i = 0; i < workloads->len; i++)
        merge.is_first &= !((const WorkloadResults *)workloads->pdata[i])->record.node;
    for (int table = 0; table < TABLE_COUNT; table++)
        if (!store_each_row(from, (TableId)table, copy_row, &merge, error))
            return FALSE;
    return TRUE;
}
