#include "runners/measure/printed.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/text/google_benchmark.h"
#include "matrix/words.h"
#include "runners/measure/failure.h"
#include "runners/process/folder.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define REPORT_ENDING ".json"

// NULL for a workload without any.
static const PrintedMetric *first_metric(const Runner *runner)
{
    const GArray *metrics = runner->workload->metrics;
    return metrics ? &g_array_index(metrics, PrintedMetric, 0) : NULL;
}

static const GArray *figures_of(const Runner *runner, guint cell)
{
    return runner->figures ? g_hash_table_lookup(runner->figures, GUINT_TO_POINTER(cell)) : NULL;
}

char **printed_argv(const Runner *runner, const Entry *entry, const RunContext *context,
                    char ***settings)
{
    const PrintedMetric *metric = first_metric(runner);
    if (!metric || metric->source != SOURCE_BENCHMARK)
        return run_argv(context, runner->workload->run, run_part(runner->workload), settings);
    g_auto(GStrv) names = NULL;
    for (guint i = 0; runner->served && i < runner->served->len; i++)
        words_append(
            &names,
            runner_results_at(runner, g_array_index(runner->served, guint, i))->printed.name);
    if (!names && metric->name)
        words_append(&names, metric->name);
    g_autofree char *report = runner_slot_path(runner, entry->slot, REPORT_ENDING);
    unlink(report);
    g_auto(GStrv) arguments = google_benchmark_arguments(report, WORDS(names));
    // Long enough that the start of the program is a small part of the profile.
    if (entry->kind == TRIAL_PROFILE)
        words_add(&arguments, "--benchmark_min_time=" G_STRINGIFY(BENCHMARK_PROFILE_SECONDS),
                  "--benchmark_repetitions=1", NULL);
    // As the shell's own arguments they need no quoting.
    g_autofree char *command = command_with_arguments(runner->workload->run, "\"$@\"");
    char **argv = run_argv(context, command, run_part(runner->workload), settings);
    words_append(&argv, "sh");
    words_extend(&argv, WORDS(arguments));
    return argv;
}

void printed_compare_lines(Runner *runner, Entry *entry, GBytes *output)
{
    const Workload *workload = runner->workload;
    SteadyLines *steady = &runner->model.steady;
    const gboolean is_benchmark = first_metric(runner)->source == SOURCE_BENCHMARK;
    // Other benchmarks print other lines, and a sampler may leave no time for some.
    if (entry->kind == TRIAL_PROFILE || (is_benchmark && runner->served))
        return;
    if (!steady->lines) {
        g_auto(GStrv) patterns = g_strdupv(workload->other_patterns);
        array_for_each (const PrintedMetric, metric, workload->metrics)
            words_append(&patterns, is_benchmark ? GOOGLE_BENCHMARK_LINES : metric->pattern);
        *steady = steady_lines_new(output, WORDS(patterns));
    } else if (entry->build == runner->model.source) {
        steady_lines_narrow(steady, output);
    } else {
        entry->detail = steady_lines_difference(steady, output, workload->tolerance);
        entry->is_disputed = entry->detail != NULL;
    }
}

static GArray *read_patterns(const Runner *runner, const Entry *entry, GError **error)
{
    g_autoptr(GPtrArray) outputs =
        g_ptr_array_new_null_terminated(2, (GDestroyNotify)g_bytes_unref, TRUE);
    for (const char *const *ending = (const char *[]){".stdout", ".stderr", NULL}; *ending;
         ending++) {
        g_autofree char *path = runner_slot_path(runner, entry->slot, *ending);
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
        if (!file)
            return NULL;
        g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
        g_ptr_array_add(outputs, printed_output_shorten(whole));
    }
    GArray *figures = printed_figures_new();
    array_for_each (const PrintedMetric, metric, runner->workload->metrics) {
        const PrintedFigure figure = printed_figure_read(metric, (GBytes **)outputs->pdata);
        g_array_append_val(figures, figure);
    }
    return figures;
}

static GArray *read_benchmarks(const Runner *runner, const Entry *entry)
{
    g_autofree char *path = runner_slot_path(runner, entry->slot, REPORT_ENDING);
    g_autofree char *json = file_read_text(path);
    return google_benchmark_read(json);
}

// Every pattern must give a figure, but of benchmarks one will do.
static const char *find_problem(const GArray *figures, MetricSource source)
{
    const char *problem = NULL;
    gboolean any_figure = FALSE;
    array_for_each (const PrintedFigure, figure, figures) {
        const char *own = figure->problem;
        problem = problem ? problem : own;
        any_figure |= !own;
    }
    if (figures->len == 0)
        return "it reported no benchmark: it must be a Google Benchmark program, take the "
               "arguments at the end of its command, and have one that its filter lets through";
    return source == SOURCE_BENCHMARK && any_figure ? NULL : problem;
}

static void append_output(GString *text, const Runner *runner, const Entry *entry,
                          const char *ending, const char *name)
{
    enum { MOST_LINES = 12, LONGEST_LINE = 200 };
    g_autofree char *path = runner_slot_path(runner, entry->slot, ending);
    g_autofree char *tail = file_read_tail(path);
    g_autoptr(GPtrArray) lines = pattern_all("\\S[^\r\n]*", tail);
    const char *verb = lines->len > MOST_LINES ? "ends:" : "is:";
    g_string_append_printf(text, "\n  Its standard %s %s", name, lines->len ? verb : "is empty.");
    for (guint i = lines->len - MIN(lines->len, MOST_LINES); i < lines->len; i++) {
        g_autofree char *line = g_strndup(*(char **)lines->pdata[i], LONGEST_LINE);
        g_autofree char *valid = g_utf8_make_valid(line, -1);
        g_string_append_printf(text, "\n    %s", valid);
    }
}

static gboolean refuse_first_run(const Runner *runner, const Entry *entry, const char *problem,
                                 GError **error)
{
    g_autoptr(GString) outputs = g_string_new(NULL);
    append_output(outputs, runner, entry, ".stdout", "output");
    append_output(outputs, runner, entry, ".stderr", "error");
    return fail_input(error, "%s: in the first run, of %s, %s.%s", runner->workload->name,
                      runner_cell_id(runner, entry->cell), problem, outputs->str);
}

// Without a model yet, these figures become it.
static void compare_figures(Model *model, Entry *entry, GArray *figures)
{
    if (!model->figures)
        model->figures = g_array_ref(figures);
    for (guint i = 0; i < figures->len && !entry->detail; i++) {
        PrintedFigure *right = &g_array_index(model->figures, PrintedFigure, i);
        const PrintedFigure *own = &g_array_index(figures, PrintedFigure, i);
        if (entry->build == model->source && own->form.lines != right->form.lines)
            right->form.lines = 0;
        entry->detail = printed_figure_mismatch(right, own);
        entry->is_disputed =
            entry->detail && right->form.lines && own->form.lines != right->form.lines;
    }
}

gboolean printed_read(Runner *runner, Entry *entry, GError **error)
{
    const PrintedMetric *metric = first_metric(runner);
    // A sampler may stop the program so often that it has no time to report.
    if (!metric || entry->kind == TRIAL_PROFILE)
        return TRUE;
    g_autoptr(GArray) figures = metric->source == SOURCE_PATTERN
                                    ? read_patterns(runner, entry, error)
                                    : read_benchmarks(runner, entry);
    if (!figures)
        return FALSE;
    const char *problem = find_problem(figures, metric->source);
    if (problem && !runner->figures && !runner->workload->has_printed)
        return refuse_first_run(runner, entry, problem, error);
    if (!runner->figures)
        runner->figures = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    if (!entry->is_for_model)
        g_hash_table_insert(runner->figures, GUINT_TO_POINTER(entry->cell), g_array_ref(figures));
    if (metric->source == SOURCE_PATTERN && problem)
        entry->detail = g_strdup(problem);
    else if (metric->source == SOURCE_PATTERN)
        compare_figures(&runner->model, entry, figures);
    return TRUE;
}

// Whether any cell's first run had a second thread.
static gboolean has_threads(const WorkloadResults *results)
{
    gboolean found = FALSE;
    for (guint cell = 0; cell < results->cell_count; cell++)
        array_for_each (const Trial, trial, results->cells[cell].trials)
            found |= trial->threads > 1;
    return found;
}

// PrintedMetric: those that were named, else all that any cell reported, the baseline's first.
static GArray *list_metrics(const Runner *runner)
{
    if (first_metric(runner)->name)
        return g_array_ref(runner->workload->metrics);
    const guint count = runner_results(runner)->cell_count;
    const guint baseline = (guint)store_results(runner->store)->run.baseline;
    GArray *metrics = g_array_new(FALSE, FALSE, sizeof(PrintedMetric));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint turn = 0; turn < count; turn++) {
        const GArray *figures = figures_of(runner, (baseline + turn) % count);
        for (guint i = 0; figures && i < figures->len; i++) {
            const PrintedMetric *metric = &g_array_index(figures, PrintedFigure, i).metric;
            if (g_hash_table_add(seen, (gpointer)metric->name))
                g_array_append_vals(metrics, metric, 1);
        }
    }
    // One thread's CPU time leaves out the work that it hands to another.
    const gboolean may_have_workers = has_threads(runner_results(runner));
    array_for_each (PrintedMetric, metric, metrics)
        metric->by_cpu_clock &= !may_have_workers;
    return metrics;
}

// As the workload's own entry stands after the check.
static void copy_entry(Runner *runner, guint place)
{
    const WorkloadResults *from = runner_results(runner);
    store_put(runner->store, TABLE_DEFINITIONS, (Place){place, 0}, &from->definition);
    for (guint cell = 0; cell < from->cell_count; cell++) {
        const CellResults *own = &from->cells[cell];
        const Place to = {place, cell};
        store_put(runner->store, TABLE_OUTCOMES, to, &own->outcome);
        store_put(runner->store, TABLE_RECIPES, to, &own->recipe);
        array_for_each (const Trial, trial, own->trials)
            store_put(runner->store, TABLE_TRIALS, to, trial);
        array_for_each (const FailedRun, failed_run, own->failed_runs)
            store_put(runner->store, TABLE_FAILED_RUNS, to, failed_run);
    }
}

static void add_entries(Runner *runner)
{
    g_autoptr(GArray) metrics = list_metrics(runner);
    for (guint i = 0; i < metrics->len; i++) {
        const PrintedMetric *metric = &g_array_index(metrics, PrintedMetric, i);
        const guint place = i ? store_results(runner->store)->workloads->len : runner->index;
        g_autofree char *name = g_strconcat(runner->workload->name, "/", metric->name, NULL);
        WorkloadRecord record = runner_results(runner)->record;
        record.name = name;
        store_put(runner->store, TABLE_WORKLOADS, (Place){place, 0}, &record);
        store_put(runner->store, TABLE_METRICS, (Place){place, 0}, metric);
        if (i)
            copy_entry(runner, place);
    }
}

static gboolean any_cell_has(const Runner *runner, const char *name)
{
    for (guint cell = 0; cell < runner_results(runner)->cell_count; cell++) {
        const PrintedFigure *figure = printed_figures_find(figures_of(runner, cell), name);
        if (figure && !figure->problem)
            return TRUE;
    }
    return FALSE;
}

// Of the cell's last run. Without one, the cell is out of that entry; it has failed there if the
// benchmark reports an error that is not every cell's.
static const PrintedFigure *take_figure(Runner *runner, Place place)
{
    const WorkloadResults *results = runner_results_at(runner, place.workload);
    if (results->cells[place.cell].outcome.status != STATUS_OK)
        return NULL;
    const char *name = results->printed.name;
    const PrintedFigure *figure = printed_figures_find(figures_of(runner, place.cell), name);
    if (figure && !figure->problem)
        return figure;
    const gboolean failed = figure && !figure->skipped && any_cell_has(runner, name);
    const char *problem = figure ? figure->problem : "it reported no such benchmark";
    failure_put_for_metric(runner->store, place, failed ? STATUS_WRONG_OUTPUT : STATUS_SKIPPED,
                           problem);
    return NULL;
}

gboolean printed_open_entries(Runner *runner, GError **error)
{
    if (!first_metric(runner))
        return TRUE;
    if (!runner_results(runner)->printed.name)
        add_entries(runner);
    g_autoptr(GArray) places = runner_places(runner);
    for (guint cell = 0; cell < runner_results(runner)->cell_count; cell++)
        array_for_each (const guint, place, places)
            if (runner_results(runner)->printed.name && figures_of(runner, cell))
                take_figure(runner, (Place){*place, cell});
    return store_commit(runner->store, error);
}

GArray *printed_places_by_clock(const Runner *runner)
{
    GArray *places = runner_places(runner);
    for (guint i = places->len; i-- > 0;)
        if (!metric_needs_clock(
                &runner_results_at(runner, g_array_index(places, guint, i))->printed))
            g_array_remove_index(places, i);
    return places;
}

void printed_put_trial(Runner *runner, guint cell, Trial trial)
{
    if (!runner_results(runner)->printed.name || trial.kind == TRIAL_CHECK) {
        runner_put(runner, TABLE_TRIALS, cell, &trial);
        return;
    }
    g_autoptr(GArray) places = runner->served ? g_array_ref(runner->served) : runner_places(runner);
    array_for_each (const guint, entry, places) {
        const Place place = {*entry, cell};
        const PrintedFigure *figure = take_figure(runner, place);
        if (!figure)
            continue;
        const gboolean by_cpu_clock =
            runner_results_at(runner, place.workload)->printed.by_cpu_clock;
        trial.metric_count =
            figure->real_time > 0 && !by_cpu_clock ? figure->real_time : figure->value;
        trial.metric_step = figure->step;
        store_put(runner->store, TABLE_TRIALS, place, &trial);
    }
}
