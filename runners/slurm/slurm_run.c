// The tasks of `run`. The store has each one's problem, as its workload's `lost`.
#include "runners/slurm/slurm_run.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/campaign/opening.h"
#include "runners/slurm/task.h"

static void put_missing(const Dispatch *dispatch, const Task *task)
{
    const Workload *workload = dispatch->slurm->experiment->workloads->pdata[task->index];
    g_autofree char *check = workload_describe_check(workload);
    store_put(dispatch->slurm->store, TABLE_WORKLOADS, (Place){task->index, 0},
              &(WorkloadRecord){.name = workload->name,
                                .root = workload->root,
                                .dir = workload->dir,
                                .run = workload->run,
                                .check = check,
                                .lost = task->problem});
}

static gboolean merge(const Dispatch *dispatch, Task *task, int status G_GNUC_UNUSED,
                      const char *node, GError **error)
{
    const SlurmRun *slurm = dispatch->slurm;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Store) from = store_open(task->folder, STORE_READ, &problem);
    const Results *results = from && store_load_latest(from, &problem) ? store_results(from) : NULL;
    g_autoptr(GArray) metrics = results ? results_siblings(results, 0) : NULL;
    if (!results || !results->run.finished || results->workloads->len != metrics->len ||
        results->grid->cells->len != slurm->experiment->grid->cells->len) {
        task->problem =
            g_intern_string(problem ? problem->message : "its folder holds another run");
        put_missing(dispatch, task);
    } else if (!store_merge_workload(slurm->store, task->index, from, node, error)) {
        return FALSE;
    }
    return store_commit(slurm->store, error);
}

static gboolean resume_run(Dispatch *dispatch, GError **error)
{
    const SlurmRun *slurm = dispatch->slurm;
    if (!store_load_latest(slurm->store, error))
        return FALSE;
    const Results *results = store_results(slurm->store);
    progress_note(slurm->progress, "resuming the unfinished run of %s", results->run.started);
    array_for_each (Task, task, dispatch->tasks)
        task->problem = ((WorkloadResults *)results->workloads->pdata[task->index])->record.lost;
    return dispatch_adopt_earlier(dispatch, error);
}

// The run has no machine of its own. It is committed with the first job, so that a refused
// submission leaves the latest results as they were.
static gboolean start_run(Dispatch *dispatch, const char *fingerprint, GError **error)
{
    const SlurmRun *slurm = dispatch->slurm;
    if (!dispatch_cancel_earlier(dispatch, error))
        return FALSE;
    const RunRecord run = opening_run_record(slurm->experiment, fingerprint, slurm->invocation);
    store_start_run(slurm->store, &run, slurm->experiment->grid);
    array_for_each (const Task, task, dispatch->tasks)
        put_missing(dispatch, task);
    return TRUE;
}

gboolean slurm_run(const SlurmRun *slurm, GError **error)
{
    static const TaskKind kind = {"run", "workload", merge, .note = put_missing};
    g_auto(Dispatch) dispatch = {slurm, &kind,
                                 .key = word_intern(slurm_experiment_digest(slurm->experiment))};
    if (!dispatch_open(&dispatch, error))
        return FALSE;
    pointers_for_each (const Workload, workload, slurm->experiment->workloads)
        dispatch_add(&dispatch, workload->name, task_folder(slurm->folder, workload_index));
    g_autofree char *fingerprint = slurm_fingerprint(slurm->experiment);
    const gboolean opened = store_can_resume(slurm->store, fingerprint)
                                ? resume_run(&dispatch, error)
                                : start_run(&dispatch, fingerprint, error);
    if (!opened || !dispatch_run(&dispatch, error))
        return FALSE;
    RunRecord run = store_results(slurm->store)->run;
    run.finished = TRUE;
    array_for_each (const Task, task, dispatch.tasks)
        run.finished &= !task->problem;
    store_put(slurm->store, TABLE_RUNS, (Place){0}, &run);
    return store_commit(slurm->store, error);
}
