#include "runners/measure/stages.h"

#include "matrix/each.h"
#include "matrix/stats/assessment.h"
#include "matrix/stats/soundness.h"
#include "runners/measure/failure.h"
#include "runners/measure/launch.h"
#include "runners/measure/pace.h"
#include "runners/measure/printed.h"

static const RunMode checking = {TRIAL_CHECK, NULL};

// The baseline goes first, since its output is the model for the rest.
static GArray *list_entries(const Runner *runner)
{
    const WorkloadResults *results = runner_results(runner);
    g_autofree guint *twins = workload_results_twins(results);
    const guint baseline = twins[store_results(runner->store)->run.baseline];
    GArray *entries = entries_new();
    for (guint cell = 0; cell < results->cell_count; cell++) {
        const Entry entry = {.cell = cell, .build = runner->builds[cell]};
        const Status status = results->cells[cell].outcome.status;
        if (twins[cell] == cell && (status == STATUS_PENDING || status == STATUS_OK))
            g_array_insert_vals(entries, cell == baseline ? 0 : entries->len, &entry, 1);
    }
    // A run that resumes needs only the model again.
    for (guint i = entries->len; i-- > 1;)
        if (results->cells[g_array_index(entries, Entry, i).cell].outcome.status == STATUS_OK)
            g_array_remove_index(entries, i);
    return entries;
}

// A program that prints the time, say, differs from itself: that is no fault of the other cells.
static gboolean retire_if_unsteady(Runner *runner, Entry *source, gboolean *retired, GError **error)
{
    g_debug("%s: running %s again, to see whether its own output is steady", runner->workload->name,
            runner_cell_id(runner, source->cell));
    source->slot = 1; // the other cell's logs are still wanted
    if (!runner_run(runner, source, 1, checking, error))
        return FALSE;
    *retired = source->status != STATUS_OK;
    if (!*retired)
        return TRUE;
    model_clear(&runner->model);
    return runner_put_status(runner, source, error);
}

// One run cannot tell which lines are steady, and so whether anything is checked.
static gboolean run_model_again(Runner *runner, GError **error)
{
    const Model *model = &runner->model;
    if (!model->steady.lines || output_is_blank(model->steady.lines) ||
        runner->workload->has_printed)
        return TRUE;
    Entry again = {.cell = model->cell, .build = model->source, .is_for_model = TRUE};
    const gboolean ok = runner_run(runner, &again, 1, checking, error);
    g_free(again.detail);
    return ok;
}

static gboolean put_check_gap(Runner *runner, const GArray *entries, GError **error)
{
    const Entry *passed = NULL;
    array_for_each (const Entry, entry, entries)
        if (!passed && entry->status == STATUS_OK && entry->build->recipe->runs)
            passed = entry;
    WorkloadRecord record = runner_results(runner)->record;
    if (passed && !runner_find_check_gap(runner, passed, &record.check_gap, error))
        return FALSE;
    runner_put_record(runner, &record);
    return store_commit(runner->store, error);
}

static guint count_results(const Runner *runner)
{
    return runner->written ? g_strv_length(runner->written) : 0;
}

// A failure here may be the clock's doing, so it is not held against the cell. The solo rounds that
// follow will meet a real one.
static gboolean run_with_clock(Runner *runner, Entry *entry, TrialKind kind, GError **error)
{
    if (!runner_run(runner, entry, 1, (RunMode){kind, NULL}, error))
        return FALSE;
    int heat = 0;
    array_for_each (const guint, place, runner->served)
        array_for_each (const Trial, trial,
                        runner_results_at(runner, *place)->cells[entry->cell].trials)
            heat = MAX(heat, trial->heat);
    if (entry->status == STATUS_OK) {
        runner_put_trial(runner, entry, (Trial){kind, AS_BUILT, .heat = heat + 1});
        return store_commit(runner->store, error);
    }
    g_autofree char *reason = g_strdup_printf(
        "%s fails %s the clock that lockstep preloads (%s)", runner_cell_id(runner, entry->cell),
        kind == TRIAL_PAUSED ? "when it is paused under" : "under", entry->detail);
    WorkloadRecord record = runner_results(runner)->record;
    record.solo_reason = reason;
    runner_put_record(runner, &record);
    return store_commit(runner->store, error);
}

// The two runs that show whether the preloaded clock takes; see soundness_clock_to_try().
static gboolean try_clock(Runner *runner, guint cell, GError **error)
{
    Entry entry = {.cell = cell, .build = runner->builds[cell]};
    gboolean ok = run_with_clock(runner, &entry, TRIAL_CLOCKED, error);
    pace_pause_throughout(&entry);
    ok = ok && (entry.detail || run_with_clock(runner, &entry, TRIAL_PAUSED, error));
    g_free(entry.detail);
    return ok;
}

static gboolean prove_clock(Runner *runner, GError **error)
{
    const gint64 began_us = g_get_monotonic_time();
    g_autoptr(GArray) places = printed_places_by_clock(runner);
    gboolean ok = TRUE;
    runner->served = places;
    array_for_each (const guint, place, places)
        while (ok) {
            g_autoptr(Assessment) assessment = assessment_new(store_results(runner->store), *place);
            const int cell = soundness_clock_to_try(assessment);
            if (cell == NO_INDEX)
                break;
            progress_count(runner->progress, runner->workload->name, "checking the clock",
                           (guint)cell, assessment->workload->cell_count, began_us);
            ok = try_clock(runner, (guint)cell, error);
        }
    runner->served = NULL;
    return ok;
}

gboolean verify_cells(Runner *runner, GError **error)
{
    g_autoptr(GArray) entries = list_entries(runner);
    const Workload *workload = runner->workload;
    const gint64 began_us = g_get_monotonic_time();
    Entry *untried_source = NULL; // of a model that no second run has matched
    for (guint i = 0; i < entries->len; i++) {
        progress_count(runner->progress, workload->name, "checking output", i, entries->len,
                       began_us);
        Entry *entry = &g_array_index(entries, Entry, i);
        if (!entry->build->recipe->runs) {
            entry->status = STATUS_OK;
            if (!runner_put_status(runner, entry, error))
                return FALSE;
            continue;
        }
        const gboolean sets_model = !runner->model.source && !workload->expect;
        const guint results_known = count_results(runner);
        if (!runner_run(runner, entry, 1, checking, error))
            return FALSE;
        // The cells before it may have passed on an old copy of a file that this one writes.
        if (i > 0 && count_results(runner) > results_known) {
            model_clear(&runner->model);
            untried_source = NULL;
            i = G_MAXUINT; // to start again
            continue;
        }
        if (entry->status == STATUS_WRONG_OUTPUT && untried_source) {
            gboolean retired = FALSE;
            if (!retire_if_unsteady(runner, g_steal_pointer(&untried_source), &retired, error))
                return FALSE;
            if (retired) { // so there was nothing to hold this entry to
                i--;
                continue;
            }
        }
        if (entry->status == STATUS_OK)
            untried_source = sets_model && runner->model.output ? entry : NULL;
        if (entry->status == STATUS_OK &&
            runner_results(runner)->cells[entry->cell].trials->len == 0)
            runner_put_trial(runner, entry, (Trial){.kind = TRIAL_CHECK, .shift = AS_BUILT});
        if (!runner_put_status(runner, entry, error))
            return FALSE;
    }
    return run_model_again(runner, error) && put_check_gap(runner, entries, error) &&
           printed_open_entries(runner, error) && prove_clock(runner, error);
}
