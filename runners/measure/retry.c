// Whether a run failed of itself, or only because it had to take turns.
#include "runners/measure/failure.h"

#include "matrix/stats/retrial.h"
#include "runners/measure/launch.h"

// An entry of a run that is being repeated.
typedef struct {
    FailedRun run; // its first failure, once `has_failed`
    gboolean has_failed, is_open;
} Suspect;

static gboolean open_new_suspects(Runner *runner, const Entry *entries, Suspect *suspects,
                                  guint count, GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (entries[i].status == STATUS_OK || suspects[i].has_failed)
            continue;
        if (!runner_put_status(runner, &entries[i], error))
            return FALSE;
        const GArray *runs = runner_results(runner)->cells[entries[i].cell].failed_runs;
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
        alone.pauses = (Pauses){0};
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

static void blame_turns(Runner *runner, guint cell, FailedRun *run)
{
    run->excused = TRUE;
    runner_put(runner, TABLE_FAILED_RUNS, cell, run);
    g_autofree char *reason = g_strdup_printf(
        "%s works alone, but not %s (%s)", runner_cell_id(runner, cell),
        run->kind == TRIAL_LOCKSTEP ? "beside the other cells" : "when it is paused", run->detail);
    WorkloadRecord record = runner_results(runner)->record;
    record.solo_reason = reason;
    runner_put_record(runner, &record);
    failure_put_none(runner, cell);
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
            blame_turns(runner, entries[i].cell, run);
        else
            runner_put(runner, TABLE_FAILED_RUNS, entries[i].cell, run);
    }
    return any_open;
}

// A clash hits whichever cell comes second, which need not be the same one each time.
static void clear_same_failures(Runner *runner, const Entry *entries, Suspect *suspects,
                                guint count)
{
    for (guint i = 0; i < count; i++)
        for (guint j = 0; j < count; j++) {
            FailedRun *run = &suspects[i].run;
            const FailedRun *shown = &suspects[j].run;
            if (shown->excused && suspects[i].has_failed && !run->excused && !run->failed_alone &&
                run->status == shown->status && g_str_equal(run->detail, shown->detail))
                blame_turns(runner, entries[i].cell, run);
        }
}

gboolean retry_failures(Runner *runner, Entry *entries, guint count, TrialKind kind, GError **error)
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
    clear_same_failures(runner, entries, suspects, count);
    return store_commit(runner->store, error);
}
