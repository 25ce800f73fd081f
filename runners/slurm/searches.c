// The tasks of `why`. Each works on a copy of the results, from which its searches are taken back.
// A task's key is the time by which it must end, in seconds since 1970.
#include "runners/slurm/slurm_run.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/reduce/reducers.h"

#include <stdio.h>

static double now_seconds(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static gboolean copy_results(const Dispatch *dispatch, const Task *task, GError **error)
{
    g_autofree char *path = g_build_filename(task->folder, "start.db", NULL);
    folder_remove(path);
    return store_save_copy(dispatch->slurm->store, path, error);
}

// Takes both paths. The task lacks what was made before it began.
static gboolean move_if_there(char *from_path, char *to_path, GError **error)
{
    g_autofree char *from = from_path, *to = to_path;
    if (!g_file_test(from, G_FILE_TEST_EXISTS))
        return TRUE;
    folder_remove(to);
    return folder_make_for(to, error) &&
           (rename(from, to) == 0 || fail_errno(error, "cannot move %s", from));
}

// Adds a search of the task's under a new number, since another task may have used its own.
static gboolean take_search(const SlurmRun *slurm, const Task *task, guint workload,
                            const WorkloadResults *from, SearchRecord search, GError **error)
{
    const WorkloadResults *own = store_results(slurm->store)->workloads->pdata[workload];
    const Place place = {workload, 0};
    const int old = search.number;
    search.number = (int)own->searches->len;
    store_put(slurm->store, TABLE_SEARCHES, place, &search);
    // Their records start with the search's number.
    for (TableId table = TABLE_SEARCH_STEPS; table <= TABLE_REDUCTIONS; table++) {
        const GArray *rows = G_STRUCT_MEMBER(GArray *, from, tables[table].home);
        const gsize size = tables[table].record_size;
        for (guint i = 0; i < rows->len; i++) {
            g_autofree int *row = g_memdup2(rows->data + i * size, size);
            if (*row != old)
                continue;
            *row = search.number;
            store_put(slurm->store, table, place, row);
        }
    }
    array_for_each (const Culprit, culprit, from->culprits)
        if (culprit->search == old && culprit->dumps &&
            !move_if_there(g_build_filename(task->folder, culprit->dumps, NULL),
                           g_build_filename(slurm->folder, culprit->dumps, NULL), error))
            return FALSE;
    return search.kind != SEARCH_REDUCE ||
           move_if_there(reduction_saved_path(task->folder, workload, old),
                         reduction_saved_path(slurm->folder, workload, search.number), error);
}

static gboolean take_searches(const SlurmRun *slurm, const Task *task, const SlurmLoss *loss,
                              const WorkloadResults *from, GError **error)
{
    const WorkloadResults *own = store_results(slurm->store)->workloads->pdata[loss->workload];
    for (guint cell = 0; cell < own->cell_count; cell++)
        if (own->cells[cell].counted->len == 0)
            array_for_each (const Instruction, row, from->cells[cell].counted)
                store_put(slurm->store, TABLE_COUNTED, (Place){loss->workload, cell}, row);
    for (SearchKind kind = 0; kind < SEARCH_KIND_COUNT; kind++) {
        const SearchRecord *search = searches_find(from, &loss->pair, kind),
                           *earlier = searches_find(own, &loss->pair, kind);
        // A case that is here stays: `reduce` may have gone on with it.
        if (search && !(earlier && workload_results_reduction(own, earlier->number)) &&
            !take_search(slurm, task, loss->workload, from, *search, error))
            return FALSE;
    }
    return store_commit(slurm->store, error);
}

// The copies are removed once their searches are in.
static gboolean merge(const Dispatch *dispatch, Task *task, int status,
                      const char *node G_GNUC_UNUSED, GError **error)
{
    const SlurmLoss *loss = &g_array_index((GArray *)dispatch->data, SlurmLoss, task->index);
    task->was_stopped = status != 0;
    task->problem = task->was_stopped ? "the time limit ran out" : NULL;
    if (!folder_holds(task->folder, "start.db"))
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Store) from = store_open(task->folder, STORE_READ, &problem);
    if (!from || !store_load_latest(from, &problem)) {
        task->problem = g_intern_string(problem->message);
        return TRUE;
    }
    if (!take_searches(dispatch->slurm, task, loss,
                       store_results(from)->workloads->pdata[loss->workload], error))
        return FALSE;
    parts_for_each (name, "start.db results.db", " ") {
        g_autofree char *path = g_build_filename(task->folder, name, NULL);
        folder_remove(path);
    }
    return TRUE;
}

// Whether the nodes that measured the run differ, so that not any one will do for a loss.
static gboolean has_several_cpus(const Results *results, const char *cpu)
{
    gboolean differs = FALSE;
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        differs |= workload->record.cpu && workload->record.cpu != cpu;
    return differs;
}

gboolean slurm_search(const SlurmRun *slurm, GArray *losses, double seconds, GError **error)
{
    static const TaskKind kind = {"why", "regression", merge, .prepare = copy_results};
    const Results *results = store_results(slurm->store);
    g_auto(Dispatch) dispatch = {slurm, &kind,
                                 word_intern(g_strdup_printf("%.0f", now_seconds() + seconds)),
                                 .data = losses};
    if (!dispatch_open(&dispatch, error))
        return FALSE;
    array_for_each (const SlurmLoss, loss, losses) {
        const WorkloadRecord *record =
            &((WorkloadResults *)results->workloads->pdata[loss->workload])->record;
        Task *task = dispatch_add(&dispatch, record->name,
                                  g_strdup_printf("%s/slurm/why-%u-%u-%u-%u", slurm->folder,
                                                  store_count_runs(slurm->store), loss->workload,
                                                  loss->pair.base, loss->pair.cell));
        task->node = has_several_cpus(results, record->cpu) ? record->node : NULL;
    }
    const gboolean ok = dispatch_adopt_earlier(&dispatch, error) && dispatch_run(&dispatch, error);
    array_for_each (const Task, task, dispatch.tasks)
        if (task->problem)
            fail_as(g_array_index(losses, SlurmLoss, task->index).problem,
                    task->was_stopped ? ERROR_OUT_OF_TIME : ERROR_SYSTEM, "%s", task->problem);
    return ok;
}

char *slurm_read_search_task(const char *task_key, const char *results_folder, SlurmLoss *loss,
                             double *seconds)
{
    g_auto(GStrv) parts = pattern_first("^(\\w+):(why-\\d+-(\\d+)-(\\d+)-(\\d+))$", task_key);
    if (!parts)
        return NULL;
    *seconds = g_ascii_strtod(parts[1], NULL) - now_seconds();
    loss->workload = (guint)strtoul(parts[3], NULL, 10);
    loss->pair.base = (guint)strtoul(parts[4], NULL, 10);
    loss->pair.cell = (guint)strtoul(parts[5], NULL, 10);
    return g_build_filename(results_folder, "slurm", parts[2], NULL);
}
