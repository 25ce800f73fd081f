#include "tests/support/synthetic.h"

#include "matrix/store/store.h"

#include <math.h>
#include <string.h>

double random_normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

Results *synthetic_results(const char *axes, Method method)
{
    Results *results = results_new();
    results_add(results, TABLE_RUNS, (Place){0},
                &(RunRecord){.name = "test",
                             .version = "0",
                             .started = "today",
                             .finished = TRUE,
                             .suite_size = 1,
                             .metric = "time",
                             .threshold_percent = 1,
                             .method = method,
                             .cpu = "CPU",
                             .cpus = "1",
                             .kernel = "Linux",
                             .cpu_count = 1,
                             .sampler = "cycles",
                             .samples_kernel = TRUE});
    g_auto(GStrv) each = g_strsplit(axes, " ", -1);
    for (int axis = 0; each[axis]; axis++) {
        g_auto(GStrv) names = g_strsplit_set(each[axis], "=,", -1);
        for (char **level = names + 1; *level; level++)
            results_add(results, TABLE_LEVELS, (Place){0}, &(LevelRecord){axis, names[0], *level});
    }
    grid_fill(results->grid, NULL, NULL, NULL);
    synthetic_add_workload(results);
    return results;
}

guint synthetic_add_workload(Results *results)
{
    const guint place = results->workloads->len;
    results_add(results, TABLE_WORKLOADS, (Place){place, 0},
                &(WorkloadRecord){.name = "work",
                                  .root = "/src",
                                  .dir = "/src",
                                  .run = "{exe}",
                                  .check = "equal the baseline's"});
    for (guint cell = 0; cell < results->grid->cells->len; cell++)
        results_add(results, TABLE_OUTCOMES, (Place){place, cell},
                    &(Outcome){.status = STATUS_OK,
                               .digest = grid_cell(results->grid, cell)->id,
                               .compiler = "cc",
                               .compile_seconds = 1,
                               .text_bytes = 1000});
    return place;
}

void synthetic_trial(Results *results, guint cell, Trial trial, double seconds)
{
    trial.wall_ns = (gint64)(seconds * 1e9);
    trial.user_ns = trial.wall_ns - trial.waiting_ns;
    trial.max_rss_bytes = MAX(trial.max_rss_bytes, 1000000);
    trial.metric_count = NAN;
    results_add(results, TABLE_TRIALS, (Place){0, cell}, &trial);
}

void synthetic_rounds(Results *results, TrialKind kind, int count, Truth truth)
{
    const WorkloadResults *workload = results->workloads->pdata[0];
    const int done = (int)workload->cells[0].trials->len;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)done);
    for (int round = done + 1; round <= done + count; round++)
        for (guint cell = 0; cell < workload->cell_count; cell++)
            synthetic_trial(results, cell,
                            (Trial){.kind = kind, .shift = AS_BUILT, .round = round, .heat = round},
                            truth(grid_cell(results->grid, cell)->id) *
                                exp(0.0005 * random_normal(random)));
}

void synthetic_samples(Results *results, guint cell, const char *symbol, const char *function,
                       const char *file, int samples)
{
    g_autofree char *host = g_strndup(symbol, strcspn(symbol, "."));
    const gboolean inlined = strcmp(host, function) != 0;
    results_add(results, TABLE_PROFILES, (Place){0, cell},
                &(ProfileRow){"program", symbol, host, inlined ? "main.c" : file, function, file,
                              TRUE, inlined, strstr(symbol, ".cold") != NULL, .samples = samples});
}

static void put_all(Store *store, TableId table, guint cell, const GArray *records)
{
    for (guint i = 0; i < records->len; i++)
        store_put(store, table, (Place){0, cell}, records->data + i * tables[table].record_size);
}

void synthetic_save(const Results *results, const char *folder)
{
    g_mkdir_with_parents(folder, 0777);
    g_autoptr(Store) store = store_open(folder, STORE_WRITE, NULL);
    const WorkloadResults *workload = results->workloads->pdata[0];
    store_start_run(store, &results->run, results->grid);
    put_all(store, TABLE_EVENTS, 0, results->events);
    store_put(store, TABLE_WORKLOADS, (Place){0}, &workload->record);
    for (guint cell = 0; cell < workload->cell_count; cell++) {
        store_put(store, TABLE_OUTCOMES, (Place){0, cell}, &workload->cells[cell].outcome);
        put_all(store, TABLE_TRIALS, cell, workload->cells[cell].trials);
        put_all(store, TABLE_COUNTS, cell, workload->cells[cell].counts);
        put_all(store, TABLE_PROFILES, cell, workload->cells[cell].profile);
    }
    if (!store_commit(store, NULL))
        g_error("cannot write %s", folder);
}
