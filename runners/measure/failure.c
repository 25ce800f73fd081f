#include "runners/measure/failure.h"

#include "matrix/stats/retrial.h"
#include "matrix/text/lines.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/measure/printed.h"
#include "runners/process/folder.h"

// An entry of a run that is being repeated.
typedef struct {
    FailedRun run; // its first failure, once `has_failed`
    gboolean has_failed, is_open;
} Suspect;

static const GArray *failed_runs_of(const Runner *runner, guint cell)
{
    return runner_results(runner)->cells[cell].failed_runs;
}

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
    const guint earlier = failed_runs_of(runner, entry->cell)->len;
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
    for (guint i = 0; i < places->len; i++) {
        place.workload = g_array_index(places, guint, i);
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
    for (guint i = 0; i < places->len; i++)
        store_put(store, TABLE_FAILED_RUNS, (Place){g_array_index(places, guint, i), place.cell},
                  &run);
    put_status(store, place, &run, log_tail);
}

gboolean runner_put_status(Runner *runner, const Entry *entry, GError **error)
{
    if (entry->status == STATUS_OK) {
        put_status(runner->store, (Place){runner->index, entry->cell}, NULL, NULL);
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
    progress_note(runner->progress, "%s: %s: %s in a %s run: %s", runner->workload->name,
                  runner_cell_id(runner, entry->cell), status_names[entry->status],
                  trial_kind_names[entry->kind], detail);
    return store_commit(runner->store, error);
}

static gboolean open_new_suspects(Runner *runner, const Entry *entries, Suspect *suspects,
                                  guint count, GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (entries[i].status == STATUS_OK || suspects[i].has_failed)
            continue;
        if (!runner_put_status(runner, &entries[i], error))
            return FALSE;
        const GArray *runs = failed_runs_of(runner, entries[i].cell);
        suspects[i] = (Suspect){g_array_index(runs, FailedRun, runs->len - 1), TRUE, TRUE};
        g_debug("%s: repeating the %s run in which %s failed, and running it alone, to see whether "
                "taking turns is the cause",
                runner->workload->name, trial_kind_names[entries[i].kind],
                runner_cell_id(runner, entries[i].cell));
    }
    return TRUE;
}

static gboolean repeat_alone(Runner *runner, const Entry *entries, Suspect *suspects, guint count,
                             GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (!suspects[i].is_open)
            continue;
        Entry alone = entries[i];
        alone.detail = NULL;
        alone.slot = 0;
        const gboolean ok = runner_run(runner, &alone, 1, (RunMode){TRIAL_SOLO, NULL}, error) &&
                            (alone.status == STATUS_OK || runner_put_status(runner, &alone, error));
        g_free(alone.detail);
        if (!ok)
            return FALSE;
        suspects[i].run.failed_alone += alone.status != STATUS_OK;
    }
    return TRUE;
}

// A cell that fails here for the first time is a suspect from the next pair on.
static gboolean repeat_as_it_was(Runner *runner, Entry *entries, Suspect *suspects, guint count,
                                 TrialKind kind, GError **error)
{
    if (!runner_run(runner, entries, count, (RunMode){kind, NULL}, error))
        return FALSE;
    for (guint i = 0; i < count; i++)
        if (suspects[i].is_open) {
            suspects[i].run.repeats++;
            suspects[i].run.failed_again += entries[i].status != STATUS_OK;
        }
    return open_new_suspects(runner, entries, suspects, count, error);
}

static void excuse(Runner *runner, guint cell, FailedRun *run)
{
    run->excused = TRUE;
    printed_put(runner, TABLE_FAILED_RUNS, cell, run);
    g_autofree char *reason = g_strdup_printf(
        "%s works alone, but not %s (%s)", runner_cell_id(runner, cell),
        run->kind == TRIAL_LOCKSTEP ? "beside the other cells" : "when it is paused", run->detail);
    WorkloadRecord record = runner_results(runner)->record;
    record.solo_reason = reason;
    printed_put_record(runner, &record);
    put_status(runner->store, (Place){runner->index, cell}, NULL, NULL);
    progress_note(runner->progress, "%s: %s; measuring solo", runner->workload->name, reason);
}

// Returns whether any is still open.
static gboolean close_suspects(Runner *runner, const Entry *entries, Suspect *suspects, guint count)
{
    gboolean any_open = FALSE;
    for (guint i = 0; i < count; i++) {
        FailedRun *run = &suspects[i].run;
        const RetrialState state = retrial_state(run);
        any_open |= suspects[i].is_open && state == RETRIAL_OPEN;
        if (!suspects[i].is_open || state == RETRIAL_OPEN)
            continue;
        suspects[i].is_open = FALSE;
        g_debug("%s: %s failed in %d of %d repeats, and %d times alone, so %s",
                runner->workload->name, runner_cell_id(runner, entries[i].cell), run->failed_again,
                run->repeats, run->failed_alone,
                state == RETRIAL_EXCUSED ? "taking turns is the cause" : "they excuse nothing");
        if (state == RETRIAL_EXCUSED)
            excuse(runner, entries[i].cell, run);
        else
            printed_put(runner, TABLE_FAILED_RUNS, entries[i].cell, run);
    }
    return any_open;
}

// A clash hits whichever cell comes second, which need not be the same one each time.
static void excuse_same_failures(Runner *runner, const Entry *entries, Suspect *suspects,
                                 guint count)
{
    for (guint i = 0; i < count; i++)
        for (guint j = 0; j < count; j++) {
            FailedRun *run = &suspects[i].run;
            const FailedRun *shown = &suspects[j].run;
            if (shown->excused && suspects[i].has_failed && !run->excused && !run->failed_alone &&
                run->status == shown->status && g_str_equal(run->detail, shown->detail))
                excuse(runner, entries[i].cell, run);
        }
}

gboolean failure_retry(Runner *runner, Entry *entries, guint count, TrialKind kind, GError **error)
{
    g_autofree Suspect *suspects = g_new0(Suspect, count);
    if (!open_new_suspects(runner, entries, suspects, count, error))
        return FALSE;
    // The order changes from pair to pair, or a fault of every second run would look like a clash.
    for (gboolean alone_first = TRUE; close_suspects(runner, entries, suspects, count);
         alone_first = !alone_first) {
        if (alone_first && !repeat_alone(runner, entries, suspects, count, error))
            return FALSE;
        if (alone_first && !close_suspects(runner, entries, suspects, count))
            break;
        if (!repeat_as_it_was(runner, entries, suspects, count, kind, error) ||
            (!alone_first && !repeat_alone(runner, entries, suspects, count, error)))
            return FALSE;
    }
    excuse_same_failures(runner, entries, suspects, count);
    return store_commit(runner->store, error);
}
