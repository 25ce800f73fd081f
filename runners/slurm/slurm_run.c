// The tasks of `run`. Each reads the experiment file again on its node, perhaps hours later. Its
// key names its workload, and proves that the file still says what it said when the task was
// submitted. The store has each one's problem, as its workload's `lost`.
#include "runners/slurm/slurm_run.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/revision.h"
#include "runners/campaign/fingerprint.h"
#include "runners/campaign/opening.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

char *task_folder(const char *results_folder, guint workload)
{
    return g_strdup_printf("%s/slurm/%u", results_folder, workload);
}

// A task's key is this digest, a colon and the workload's index.
static char *slurm_experiment_digest(const Experiment *experiment)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    fingerprint_add_experiment(sum, experiment);
    pointers_for_each (const Workload, workload, experiment->workloads) {
        checksum_add_words(sum,
                           (const char *[]){workload->dir, workload->build, workload->exe, NULL});
        checksum_add_words(sum, WORDS(workload->sources));
        checksum_add_words(sum, WORDS(workload->libs));
        checksum_add_words(sum, WORDS(workload->train));
        for (guint cell = 0; cell < experiment->grid->cells->len; cell++) {
            g_autoptr(Recipe) recipe = recipe_new(experiment, workload, cell);
            g_autofree char *flags = recipe_describe(recipe);
            g_autofree char *commit = recipe->revision ? revision_resolve(recipe, NULL) : NULL;
            checksum_add_words(sum, (const char *[]){flags, commit, NULL});
        }
    }
    g_autofree char *length =
        g_strdup_printf("%u %g", experiment->measure.rounds, experiment->measure.budget_seconds);
    checksum_add(sum, length);
    return g_strdup(g_checksum_get_string(sum));
}

gboolean slurm_select_workload(const char *task_key, Experiment *experiment, guint *index,
                               GError **error)
{
    g_autofree char *digest = slurm_experiment_digest(experiment);
    g_auto(GStrv) parts = g_strsplit(task_key, ":", 2);
    guint64 number = 0;
    if (g_strv_length(parts) != 2 || strcmp(parts[0], digest) != 0 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 0, experiment->workloads->len - 1, &number, NULL))
        return fail_input(error, "the experiment has changed since this job was submitted");
    *index = (guint)number;
    const Workload *workload = experiment->workloads->pdata[*index];
    const gboolean ok =
        experiment_choose(experiment, (const char *[]){workload->name, NULL}, error);
    experiment->is_part = FALSE; // its folder is its own
    return ok;
}

// Only a compiler knows which headers count, and this host may have none. So all code nearby does.
static void add_code_below(GPtrArray *paths, GHashTable *seen, const char *folder)
{
    if (!g_hash_table_add(seen, g_strdup(folder)))
        return;
    owned_for_each (const char, path, folder_list_files(folder))
        if (source_language(path) != LANGUAGE_NONE ||
            pattern_matches("\\.(h|hh|hpp|hxx|H|inc)$", path))
            g_ptr_array_add(paths, g_strdup(path));
}

static GPtrArray *list_inputs(const Workload *workload, GHashTable *seen)
{
    g_auto(GStrv) more =
        words_concat(WORDS(workload->train), (const char *[]){workload->check, NULL});
    GPtrArray *paths = chores_named_files(workload, NULL, WORDS(more));
    if (workload->expect)
        g_ptr_array_add(paths, g_strdup(workload->expect));
    if (workload->build)
        g_ptr_array_extend_and_steal(paths, tree_files(workload->dir));
    for (char **source = workload->sources; *source; source++) {
        char *path = g_canonicalize_filename(*source, workload->root);
        g_autofree char *folder = g_path_get_dirname(path);
        g_ptr_array_add(paths, path);
        add_code_below(paths, seen, folder);
    }
    return paths;
}

static void add_compilers(GChecksum *sum, const Experiment *experiment)
{
    const Workload *workload = experiment->workloads->pdata[0];
    g_autoptr(GHashTable) seen = word_table_new(NULL);
    for (guint cell = 0; cell < experiment->grid->cells->len; cell++) {
        g_autoptr(Recipe) recipe = recipe_new(experiment, workload, cell);
        if (!g_hash_table_add(seen, g_strjoinv("\n", recipe->compiler)))
            continue;
        g_auto(GStrv) argv =
            words_concat(WORDS(recipe->compiler), (const char *[]){"--version", NULL});
        g_autofree char *version = child_query(WORDS(argv), workload->root);
        checksum_add(sum, version);
    }
}

// Also digests sources, inputs and compilers. Nothing else of the submitting host counts, since
// it measures nothing.
static char *slurm_fingerprint(const Experiment *experiment)
{
    g_autofree char *digest = slurm_experiment_digest(experiment);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(Digests) digests = digests_new();
    g_autoptr(GHashTable) seen = word_table_new(NULL);
    checksum_add(sum, digest);
    add_compilers(sum, experiment);
    pointers_for_each (const Workload, workload, experiment->workloads) {
        g_autoptr(GPtrArray) inputs = list_inputs(workload, seen);
        checksum_add_files(sum, digests, inputs);
    }
    return g_strdup(g_checksum_get_string(sum));
}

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
