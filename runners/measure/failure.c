#include "runners/measure/failure.h"

#include "matrix/each.h"
#include "matrix/text/lines.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

// Output that is not text stays as it is.
static gboolean mask_log(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, error))
        return FALSE;
    g_autofree char *masked = strlen(text) == size ? variables_mask(text, NULL) : NULL;
    return !masked || g_file_set_contents(path, masked, -1, error);
}

// Returns the path of the copy.
static char *keep_log(const Runner *runner, const Entry *entry, const char *ending, GError **error)
{
    const guint earlier = runner_results(runner)->cells[entry->cell].failed_runs->len;
    g_autofree char *name = word_as_file_name(runner->workload->name);
    g_autofree char *serial = earlier ? g_strdup_printf("-%u", earlier + 1) : g_strdup("");
    g_autofree char *from = runner_slot_path(runner, entry->slot, ending);
    g_autofree char *kept =
        g_strdup_printf("%s/logs/%s-%u-cell-%u%s%s", runner->results_folder, name,
                        runner->index + 1, entry->cell + 1, serial, ending);
    return file_keep(from, kept, error) && mask_log(kept, error) ? g_steal_pointer(&kept) : NULL;
}

// For the cell and its twins.
static void put_in_entry(Store *store, Place place, const FailedRun *run, const char *log_tail)
{
    const WorkloadResults *results = store_results(store)->workloads->pdata[place.workload];
    g_autofree guint *twins = workload_results_twins(results);
    for (guint cell = place.cell; cell < results->cell_count; cell++) {
        if (twins[cell] != twins[place.cell])
            continue;
        Outcome outcome = results->cells[cell].outcome;
        outcome.status = run->status;
        outcome.detail = run->detail;
        outcome.log = run->log;
        outcome.log_tail = log_tail;
        store_put(store, TABLE_OUTCOMES, (Place){place.workload, cell}, &outcome);
    }
}

void failure_put_for_metric(Store *store, Place place, Status status, const char *detail)
{
    put_in_entry(store, place, &(FailedRun){.status = status, .detail = detail}, NULL);
}

// For all the workload's metrics, but those that the cell is out of for a reason of their own.
// `run` is NULL when it works.
static void put_status(Store *store, Place place, const FailedRun *run, const char *log_tail)
{
    g_autoptr(GArray) places = results_siblings(store_results(store), place.workload);
    array_for_each (const guint, sibling, places) {
        place.workload = *sibling;
        const WorkloadResults *results = store_results(store)->workloads->pdata[place.workload];
        const Outcome *outcome = &results->cells[place.cell].outcome;
        if (!results->printed.name || !outcome->detail || outcome->log)
            put_in_entry(store, place, run ? run : &(FailedRun){.status = STATUS_OK}, log_tail);
    }
}

void failure_put(Store *store, Place place, FailedRun run, const char *log_tail)
{
    const WorkloadResults *results = store_results(store)->workloads->pdata[place.workload];
    run.number = (int)results->cells[place.cell].failed_runs->len;
    g_autoptr(GArray) places = results_siblings(store_results(store), place.workload);
    array_for_each (const guint, sibling, places)
        store_put(store, TABLE_FAILED_RUNS, (Place){*sibling, place.cell}, &run);
    put_status(store, place, &run, log_tail);
}

void failure_put_none(Runner *runner, guint cell)
{
    put_status(runner->store, (Place){runner->index, cell}, NULL, NULL);
}

gboolean runner_put_status(Runner *runner, const Entry *entry, GError **error)
{
    if (entry->status == STATUS_OK) {
        failure_put_none(runner, entry->cell);
        return store_commit(runner->store, error);
    }
    g_autofree char *printed = keep_log(runner, entry, ".stdout", error);
    g_autofree char *complaints = printed ? keep_log(runner, entry, ".stderr", error) : NULL;
    if (!complaints)
        return FALSE;
    g_autofree char *tail = file_read_tail(complaints);
    const FailedRun run = {.status = entry->status,
                           .detail = entry->detail,
                           .log = entry->status == STATUS_WRONG_OUTPUT ? printed : complaints,
                           .kind = entry->kind,
                           .round = entry->round,
                           .shift_bytes = MAX(entry->shift, 0) * SHIFT_STEP_BYTES};
    failure_put(runner->store, (Place){runner->index, entry->cell}, run, tail);
    g_autofree char *said = entry->status == STATUS_CRASHED ? lines_last_message(tail) : NULL;
    g_autofree char *detail = g_strjoin(", after printing: ", entry->detail, said, NULL);
    progress_failure(runner->progress, runner->workload->name, "%s: %s in a %s run: %s",
                     runner_cell_id(runner, entry->cell), status_names[entry->status],
                     trial_kind_names[entry->kind], detail);
    return store_commit(runner->store, error);
}
