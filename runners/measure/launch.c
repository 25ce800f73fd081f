#include "runners/measure/launch.h"

#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/transient.h"
#include "runners/measure/pace.h"
#include "runners/measure/printed.h"
#include "runners/measure/serving.h"
#include "runners/measure/slot.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>

static gboolean run_check_command(const Runner *runner, const Slot *slot, Entry *entry,
                                  GError **error)
{
    const Workload *workload = runner->workload;
    RunContext context = slot->context;
    context.paths.out = slot->stdout_path;
    g_auto(GStrv) argv = run_argv(&context, workload->check, RUN_HELPER, NULL);
    g_autofree char *log = runner_slot_path(runner, entry->slot, ".check");
    const ChildSpec spec = {.argv = WORDS(argv),
                            .folder = slot->folder,
                            .input_path = slot->stdout_path,
                            .log_path = log,
                            .timeout_seconds = runner->measure->timeout_seconds};
    Child child;
    if (!child_run(&child, &spec, error))
        return FALSE;
    g_autofree char *ending = child_ending(&child);
    g_autofree char *said = ending ? file_read_tail(log) : NULL;
    if (said)
        entry->detail = g_strdup_printf("the check (%s) %s: %.*s", workload->check, ending,
                                        (int)strcspn(said, "\n"), said);
    else if (ending)
        entry->detail = g_strdup_printf("the check (%s) %s", workload->check, ending);
    return TRUE;
}

// Without a model yet, this output becomes it.
static gboolean compare_output(Runner *runner, const Slot *slot, Entry *entry, GError **error)
{
    const Workload *workload = runner->workload;
    Model *model = &runner->model;
    if (!model->output && workload->expect)
        model->output = output_read(workload->expect, (const char *[]){NULL}, error);
    if (!model->output && workload->expect)
        return FALSE;
    g_auto(GStrv) own_names = slot->port ? serving_port_names(slot->port) : NULL;
    words_add(&own_names, entry->build->exe, slot->folder, entry->build->folder, NULL);
    g_autoptr(GBytes) output = output_read(slot->stdout_path, WORDS(own_names), error);
    if (!output)
        return FALSE;
    if (workload->metrics && !workload->expect) {
        printed_compare_lines(runner, entry, output);
        return TRUE;
    }
    if (!model->output)
        model->output = g_bytes_ref(output);
    g_autofree char *difference = output_difference(
        model->output, output, (OutputRule){workload->tolerance, workload->expect != NULL});
    if (difference && model->source == entry->build && !workload->expect)
        entry->detail =
            g_strdup_printf("its output changes from run to run (%s); if that is as it "
                            "should be, give %sa check, or turn checking off "
                            "with --no-check (check = false in an experiment file)",
                            difference, output_is_binary(model->output) ? "" : "a tolerance or ");
    else
        entry->detail = g_steal_pointer(&difference);
    return TRUE;
}

gboolean runner_find_check_gap(Runner *runner, const Entry *entry, CheckGap *gap, GError **error)
{
    GBytes *compared = runner->model.output ? runner->model.output : runner->model.steady.lines;
    *gap = compared && output_is_blank(compared) ? CHECK_GAP_NO_OUTPUT : CHECK_GAP_NONE;
    if (!runner->workload->check)
        return TRUE;
    Entry idle = {.cell = entry->cell, .build = entry->build};
    Slot slot = {0};
    const gboolean ok = slot_prepare(runner, &slot, &idle, (RunMode){TRIAL_CHECK, NULL}, error) &&
                        g_file_set_contents(slot.stdout_path, "", 0, error) &&
                        (idle.detail || run_check_command(runner, &slot, &idle, error));
    *gap = idle.detail ? CHECK_GAP_NONE : CHECK_GAP_PASSES_NOTHING;
    g_free(idle.detail);
    slot_clear(&slot);
    return ok;
}

// Runs the failed command again, with a line waiting in a pipe, and sees whether it takes any.
static gboolean reads_input(const Runner *runner, const Slot *slot, const Entry *entry)
{
    enum { MOST_SECONDS = 2 };
    int ends[2], left = 0;
    if (entry->kind != TRIAL_CHECK || runner->workload->serve ||
        !g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return FALSE;
    const gboolean is_filled = write(ends[1], "\n", 1) == 1;
    close(ends[1]);
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), ends[0]);
    const ChildSpec spec = {.argv = WORDS(slot->argv),
                            .folder = slot->folder,
                            .environment = WORDS(slot->settings),
                            .input_path = path,
                            .log_path = "/dev/null",
                            .timeout_seconds =
                                fmin(runner->measure->timeout_seconds, MOST_SECONDS)};
    Child child;
    const gboolean took_it = is_filled && child_run(&child, &spec, NULL) &&
                             ioctl(ends[0], FIONREAD, &left) == 0 && left == 0;
    close(ends[0]);
    return took_it;
}

// Only a program that links to a means of reading is run again.
static const char *hint_at_input(const Runner *runner, const Slot *slot, const Entry *entry)
{
    static const char *const readers[] = {"stdin@", "getchar@", "_scanf@", "_ZSt3cin", NULL};
    const char *const *name = readers;
    while (*name && !file_contains(entry->build->exe, *name))
        name++;
    return *name && reads_input(runner, slot, entry)
               ? "; it reads standard input, which is empty unless the command has < FILE"
               : "";
}

// Of a run that ended well: its output, and then its figures.
static gboolean judge_output(Runner *runner, const Slot *slot, Entry *entry, GError **error)
{
    const Workload *workload = runner->workload;
    g_clear_pointer(&entry->detail, g_free);
    entry->is_disputed = FALSE;
    if (!workload->unchecked && !slot->times_compiler &&
        !(workload->check ? run_check_command(runner, slot, entry, error)
                          : compare_output(runner, slot, entry, error)))
        return FALSE;
    if (!entry->detail && !printed_read(runner, entry, error))
        return FALSE;
    entry->status = entry->detail ? STATUS_WRONG_OUTPUT : STATUS_OK;
    if (!runner->model.source && entry->detail)
        model_clear(&runner->model);
    else if (!runner->model.source && !slot->times_compiler) {
        runner->model.source = entry->build;
        runner->model.cell = entry->cell;
    }
    return TRUE;
}

static gboolean judge_entry(Runner *runner, const Slot *slot, Entry *entry, GError **error)
{
    const Reading *reading = &entry->reading;
    if (entry->detail) // its server failed, or it never ran
        return TRUE;
    const Limit passed = reading->overrun.limit;
    g_autofree char *ending = reading_ending(reading);
    entry->status = STATUS_CRASHED;
    if (reading->start_errno) {
        entry->detail =
            g_strdup_printf("cannot start %s: %s", slot->argv[0], g_strerror(reading->start_errno));
    } else if (passed == LIMIT_OUTPUT) {
        entry->status = STATUS_WRONG_OUTPUT;
        entry->detail =
            g_strdup_printf("it %s; pipe its output through a checksum such as cksum", ending);
    } else if (passed == LIMIT_TIME) {
        entry->status = STATUS_TIMEOUT;
        entry->detail = g_strdup_printf("still running after %g s%s", reading->overrun.amount,
                                        hint_at_input(runner, slot, entry));
    } else if (ending) {
        entry->detail = g_strconcat(slot->port ? "the client " : "it ", ending,
                                    hint_at_input(runner, slot, entry), NULL);
    }
    if (entry->detail)
        return TRUE;
    entry->status = STATUS_WRONG_OUTPUT;
    entry->detail = slot_find_unwritten(runner, slot, entry->kind);
    return entry->detail || judge_output(runner, slot, entry, error);
}

// Counters cost time at every switch, so lockstep has them only when one is the metric.
static gboolean set_counting(Runner *runner, RunMode mode, GError **error)
{
    const gboolean wanted = !mode.sampler && mode.kind != TRIAL_PAUSED &&
                            (mode.kind != TRIAL_LOCKSTEP || runner->events->metric >= 0);
    const GArray *attrs = runner->events->attrs;
    if (wanted == runner->counting)
        return TRUE;
    runner->counting = wanted;
    return launcher_set_counters(runner->launcher, (const void *)attrs->data,
                                 wanted ? attrs->len : 0, error);
}

// What is judged must have been counted, not scaled up from a part of the run.
static gboolean check_metric_counted(const Runner *runner, const Entry *entry, GError **error)
{
    Count count = {0};
    if (!runner->counting || runner->events->metric < 0 || entry->status != STATUS_OK ||
        (event_set_count(runner->events, (guint)runner->events->metric, &entry->reading, &count) &&
         count.running_ns > 0 && count.running_ns >= count.enabled_ns))
        return TRUE;
    g_autofree char *extent =
        count.running_ns > 0
            ? g_strdup_printf("was counted for only %.0f%% of",
                              floor(100.0 * (double)count.running_ns / (double)count.enabled_ns))
            : g_strdup("was never counted in");
    return fail_as(
        error, ERROR_SYSTEM,
        "the metric %s %s a run of %s, so it cannot be judged; another program or the NMI "
        "watchdog may hold its counter, or not all of the CPUs in --cpus have the event",
        runner->measure->metric.name, extent, runner_cell_id(runner, entry->cell));
}

static void log_command_once(Runner *runner, const Entry *entry, const Slot *slot)
{
    if (!runner->logged)
        runner->logged = word_table_new(NULL);
    char *command = words_join(WORDS(slot->argv));
    if (g_hash_table_add(runner->logged, command))
        g_debug("%s: %s runs as: %s", runner->workload->name, runner_cell_id(runner, entry->cell),
                command);
}

static gboolean run_slots(Runner *runner, Entry *entries, GArray *slots, RunMode mode,
                          GError **error)
{
    const guint count = slots->len;
    const char *const nothing[] = {"/bin/sh", "-c", ":", NULL}; // for one that cannot run
    g_autofree Launch *launches = g_new0(Launch, count);
    for (guint i = 0; i < count; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        if (count > 1)
            entries[i].slot = i;
        entries[i].kind = mode.sampler ? TRIAL_PROFILE : mode.kind;
        entries[i].is_disputed = FALSE;
        if (!slot_prepare(runner, slot, &entries[i], mode, error))
            return FALSE;
        log_command_once(runner, &entries[i], slot);
        launches[i] = (Launch){slot->folder,      slot->stdout_path,   slot->stderr_path,
                               WORDS(slot->argv), entries[i].slice_ns, WORDS(slot->settings),
                               &slot->needs};
        if (entries[i].detail)
            launches[i] =
                (Launch){"/", "/dev/null", "/dev/null", nothing, entries[i].slice_ns, NULL, NULL};
    }
    g_autofree Reading *readings = g_new0(Reading, count);
    const Heat heat = {launches,
                       count,
                       runner->measure->timeout_seconds,
                       mode.kind == TRIAL_CHECK,
                       runner->progress->tick,
                       runner->progress->data,
                       mode.sampler ? mode.sampler->trace_ns : 0,
                       entries->pauses};
    const Slot *first = &g_array_index(slots, Slot, 0);
    const gboolean served = first->port && !entries->detail;
    if (!set_counting(runner, mode, error) ||
        !(served
              ? serving_run(runner, &first->context, &heat, mode.sampler, entries, readings, error)
              : launcher_run(runner->launcher, &heat, readings, error)))
        return FALSE;
    const gboolean server_failed = entries->detail != NULL;
    // A program whose output could not be written has not given a wrong answer.
    if (!readings[0].flooded && !folder_check_space(runner->results_folder, error))
        return FALSE;
    if (mode.kind == TRIAL_CHECK)
        transient_note_files(
            entries->build,
            (const char *[]){first->folder, first->stdout_path, first->stderr_path, NULL},
            (double)readings->written_bytes);
    if (heat.trace_ns) {
        g_autofree char *path =
            runner_slot_path(runner, entries->slot,
                             served ? SERVER_LOG_ENDING TRACE_ENDING : ".stdout" TRACE_ENDING);
        sampler_add_trace(mode.sampler, path);
    }
    for (guint i = 0; i < count; i++) {
        entries[i].reading = readings[i];
        if (!judge_entry(runner, &g_array_index(slots, Slot, i), &entries[i], error) ||
            !check_metric_counted(runner, &entries[i], error))
            return FALSE;
    }
    return !served || entries->status == STATUS_OK ||
           serving_join_logs(runner, entries, server_failed, error);
}

static GArray *slots_new(guint count)
{
    GArray *slots = g_array_new(FALSE, TRUE, sizeof(Slot));
    g_array_set_clear_func(g_array_set_size(slots, count), (GDestroyNotify)slot_clear);
    return slots;
}

// A line may have been the same in the model's runs by chance. So before it counts against an
// entry, the model's build runs again: later, which shows a date, and then slowed by pauses, which
// shows whatever follows from its speed.
static gboolean settle_dispute(Runner *runner, const Slot *slot, Entry *entry, guint free_slot,
                               GError **error)
{
    Model *model = &runner->model;
    Entry again = {
        .cell = model->cell, .build = model->source, .slot = free_slot, .is_for_model = TRUE};
    for (TrialKind kind = TRIAL_CHECK; entry->is_disputed; kind = TRIAL_PAUSED) {
        g_debug("%s: running %s again, to see whether its own output can differ too: %s",
                runner->workload->name, runner_cell_id(runner, model->cell), entry->detail);
        g_autoptr(GArray) slots = slots_new(1);
        const gboolean ok = run_slots(runner, &again, slots, (RunMode){kind, NULL}, error);
        g_clear_pointer(&again.detail, g_free);
        if (!ok || !judge_output(runner, slot, entry, error))
            return FALSE;
        model->was_slowed |= kind == TRIAL_PAUSED;
        if (model->was_slowed || runner->workload->serve || runner->measure->metric.runs_compiler)
            break;
        pace_pause_start(&again, (double)again.reading.wall_ns / 1e9);
    }
    return TRUE;
}

gboolean runner_run(Runner *runner, Entry *entries, guint count, RunMode mode, GError **error)
{
    g_autoptr(GArray) slots = slots_new(count);
    if (!run_slots(runner, entries, slots, mode, error))
        return FALSE;
    for (guint i = 0; i < count; i++)
        if (!settle_dispute(runner, &g_array_index(slots, Slot, i), &entries[i], count + 1, error))
            return FALSE;
    return set_counting(runner, mode, error);
}

void runner_put_trial(Runner *runner, const Entry *entry, Trial trial)
{
    const Reading *reading = &entry->reading;
    trial.wall_ns = reading->wall_ns;
    trial.user_ns = reading->user_ns;
    trial.system_ns = reading->system_ns;
    trial.waiting_ns = reading->waiting_ns;
    trial.aside_ns = entry->aside_ns;
    trial.crowded = reading->crowded;
    trial.max_rss_bytes = reading->max_rss_bytes;
    trial.page_faults = reading->page_faults;
    trial.threads = reading->threads;
    trial.escaped = reading->escaped;
    trial.left_behind = reading->left_behind;
    trial.metric_count = NAN;
    for (guint event = 0; event < runner->events->events->len && runner->counting; event++) {
        Count count = {.heat = trial.heat};
        if (!event_set_count(runner->events, event, reading, &count))
            continue;
        if ((int)event == runner->events->metric)
            trial.metric_count = (double)count.value;
        // The counts of a run of many benchmarks say nothing of any one.
        if ((trial.kind == TRIAL_SOLO ||
             (trial.kind == TRIAL_CHECK && !runner->measure->metric.runs_compiler)) &&
            trial.shift == AS_BUILT && runner_results(runner)->printed.source != SOURCE_BENCHMARK)
            runner_put(runner, TABLE_COUNTS, entry->cell, &count);
    }
    printed_put_trial(runner, entry->cell, trial);
}
