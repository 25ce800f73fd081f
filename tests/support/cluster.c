#include "tests/support/cluster.h"

#include "matrix/store/store.h"
#include "tests/support/shell.h"

Results *cluster_measure(const char *workload, const char *cpu, const char *axes, Truth truth)
{
    Results *results = synthetic_results(axes, METHOD_SOLO);
    synthetic_rounds(results, TRIAL_SOLO, 12, truth);
    ((WorkloadResults *)results->workloads->pdata[0])->record.name = workload;
    results->run.cpu = cpu;
    return results;
}

void cluster_save(const char *folder, Results *const *parts)
{
    g_mkdir_with_parents(folder, 0777);
    g_autoptr(Store) store = store_open(folder, STORE_WRITE, NULL);
    RunRecord run = parts[0]->run;
    run.cpu = run.cpus = run.kernel = run.sampler = NULL;
    store_start_run(store, &run, parts[0]->grid);
    for (guint i = 0; parts[i]; i++) {
        const char *own = text_of("%s/%u", folder, i);
        store_put(store, TABLE_WORKLOADS, (Place){i, 0},
                  &(WorkloadRecord){.name = "", .run = "", .lost = "it is queued"});
        synthetic_save(parts[i], own);
        results_free(parts[i]);
        g_autoptr(Store) from = store_open(own, STORE_READ, NULL);
        if (!store_load_latest(from, NULL) ||
            !store_merge_workload(store, i, from, text_of("n%u", i), NULL) ||
            !store_commit(store, NULL))
            g_error("cannot write %s", folder);
    }
}
