// report.json. It is written a piece at a time, so that a large matrix needs little memory.
#include "matrix/each.h"
#include "matrix/stats/tried.h"
#include "reports/analysis/bugs.h"
#include "reports/analysis/choice.h"
#include "reports/analysis/counts.h"
#include "reports/analysis/failures.h"
#include "reports/analysis/passes.h"
#include "reports/analysis/suite.h"
#include "reports/analysis/symbols.h"
#include "reports/export/diagnosis.h"
#include "reports/export/export.h"
#include "reports/export/values.h"

enum { DIGITS = 9 };

// Takes `value`. With JSON_EMBED an object's members are written without their braces.
static void put(FILE *out, const char *before, json_t *value, size_t flags)
{
    g_autofree char *text = json_dumps(value, flags | JSON_REAL_PRECISION(DIGITS));
    (void)fprintf(out, "%s%s", before, text);
    json_decref(value);
}

enum { BATCH_SIZE = 512 };

typedef struct {
    FILE *out;
    guint first, count;
    json_t *values[BATCH_SIZE];
} Batch;

static gpointer put_batch(gpointer data)
{
    g_autofree Batch *batch = data;
    for (guint i = 0; i < batch->count; i++)
        put(batch->out, batch->first + i ? ",\n    " : "\n    ", batch->values[i], 0);
    return NULL;
}

// Turning values into text is a third of the work, so a thread does that while the next are made.
static void put_each(FILE *out, const Analysis *analysis, guint count,
                     json_t *(*make)(const Analysis *analysis, guint index))
{
    GThread *writer = NULL;
    for (guint first = 0; first < count; first += BATCH_SIZE) {
        Batch *batch =
            NEW(Batch, .out = out, .first = first, .count = MIN(BATCH_SIZE, count - first));
        for (guint i = 0; i < batch->count; i++)
            batch->values[i] = make(analysis, first + i);
        g_clear_pointer(&writer, g_thread_join);
        if (first + BATCH_SIZE < count)
            writer = g_thread_new("json", put_batch, batch);
        else
            put_batch(batch);
    }
}

static json_t *export_detail(const Analysis *analysis, guint cell)
{
    const Outcome *outcome = analysis_outcome(analysis, cell);
    if (outcome->status == STATUS_PENDING)
        return json_string("the run stopped before this cell was checked");
    if (!outcome->detail)
        return json_null();
    g_autoptr(GArray) cures = failure_cures(analysis, cell);
    const Cure *cure = cures->len ? &g_array_index(cures, Cure, 0) : NULL;
    if (!cure || !cure->relaxes_aliasing)
        return json_string(outcome->detail);
    const Grid *grid = analysis->results->grid;
    return json_sprintf("%s; %s=%s cures it", outcome->detail, grid_axis(grid, cure->axis)->name,
                        grid_level_name(grid, cure->axis, cure->level));
}

static json_t *export_symbols(const Analysis *analysis, guint cell)
{
    json_t *array = json_array();
    g_autoptr(GArray) symbols = symbols_of_cell(analysis, cell);
    array_for_each (const SymbolShare, symbol, symbols)
        json_array_append_new(array, OBJECT("name", symbol->name, "samples", symbol->samples,
                                            "seconds", symbol->seconds, "object", symbol->object));
    return array;
}

static json_t *export_sampling(const Analysis *analysis, guint cell)
{
    const Sampling *sampling = &assessment_readings(analysis->assessment, cell)->sampling;
    if (!sampling->sampler)
        return json_null();
    return OBJECT("sampler", sampling->sampler, "kernel", json_boolean(sampling->samples_kernel),
                  "precision", sampling->precision, "stack_bytes", sampling->stack_bytes, "problem",
                  sampling->problem);
}

static json_t *export_failed_runs(const Analysis *analysis, guint cell)
{
    const GArray *runs = assessment_readings(analysis->assessment, cell)->failed_runs;
    json_t *array = json_array();
    array_for_each (const FailedRun, run, runs)
        json_array_append_new(
            array, OBJECT("status", status_names[run->status], "detail", run->detail, "log",
                          run->log, "kind", trial_kind_names[run->kind], "round",
                          run->round ? json_integer(run->round) : json_null(), "shift_bytes",
                          run->shift_bytes, "repeats", run->repeats, "failed_again",
                          run->failed_again, "failed_alone", run->failed_alone, "excused",
                          json_boolean(run->excused), "step", run->step));
    return array;
}

static json_t *export_cell(const Analysis *analysis, guint cell)
{
    const Grid *grid = analysis->results->grid;
    const Outcome *outcome = analysis_outcome(analysis, cell);
    json_t *levels = json_object(), *counters = json_object(), *running = json_object();
    for (guint axis = 0; axis < grid->axes->len; axis++)
        json_object_set_new(
            levels, grid_axis(grid, axis)->name,
            json_string(grid_level_name(grid, axis, grid_cell(grid, cell)->levels[axis])));
    g_auto(PerfStat) counted = analysis_counters(analysis, cell);
    array_for_each (const Figure, count, counted.counts) {
        json_object_set_new(counters, count->name, whole(count->value));
        json_object_set_new(running, count->name,
                            number(figures_find(counted.running, count->name)));
    }
    json_t *object =
        OBJECT("id", analysis_cell_id(analysis, cell), "levels", levels, "status",
               status_names[outcome->status == STATUS_PENDING ? STATUS_SKIPPED : outcome->status],
               "detail", export_detail(analysis, cell), "seconds", analysis_seconds(analysis, cell),
               "cpu_seconds", analysis_cpu_seconds(analysis, cell), "max_rss_bytes",
               whole(analysis_rss_bytes(analysis, cell)), "compile_seconds",
               analysis_compile_seconds(analysis, cell), "text_bytes", whole(outcome->text_bytes),
               "counters", counters, "counters_running", running, "ipc", counts_ipc(counted.counts),
               "symbols", export_symbols(analysis, cell), "compiler", outcome->compiler_version,
               "commands", outcome->commands, "exe", outcome->exe, "log", outcome->log);
    if (metric_is_printed(analysis->metric))
        json_object_set_new(object, "value", number(analysis_metric(analysis, cell)));
    return WITH(object, "env", texts(analysis->workload->cells[cell].recipe.level_env), "options",
                texts(analysis->workload->cells[cell].recipe.options), "failed_runs",
                export_failed_runs(analysis, cell), "sampling", export_sampling(analysis, cell));
}

static json_t *export_passes(const Analysis *analysis, const Pair *pair)
{
    g_autoptr(GArray) passes = passes_of_pair(analysis, pair);
    json_t *array = json_array();
    array_for_each (const PassChange, pass, passes)
        json_array_append_new(array, OBJECT("name", pass->name, "base_seconds", pass->base_seconds,
                                            "seconds", pass->seconds));
    return array;
}

static json_t *export_layout(const Layout *layout)
{
    if (layout->state < LAYOUT_UNDECIDED)
        return json_null();
    return OBJECT(
        "ratio", layout->average.ratio, "min", layout->min, "max", layout->max, "explains",
        layout->state == LAYOUT_UNDECIDED ? json_null()
                                          : json_boolean(layout->state == LAYOUT_EXPLAINS),
        "low", layout->average.low, "high", layout->average.high, "rounds",
        layout->average.estimate.count, "at_every_shift", json_boolean(layout->at_every_shift));
}

static json_t *export_comparison(const Analysis *analysis, guint index)
{
    const Comparison *comparison = assessment_comparison(analysis->assessment, index);
    // Not kept in the analysis: those of all comparisons together would take much memory.
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(analysis->assessment, comparison);
    const Pair *pair = &comparison->pair;
    const Judgement *judged = &comparison->judgement;
    return OBJECT(
        "base", analysis_cell_id(analysis, pair->base), "cell",
        analysis_cell_id(analysis, pair->cell), "axis",
        pair->axis == NO_INDEX ? NULL : grid_axis(analysis->results->grid, (guint)pair->axis)->name,
        RATIO(judged->ratio, *judged), "rounds", judged->estimate.count, "method",
        method_names[comparison->method], "verdict", verdict_names[judged->verdict], "regression",
        json_boolean(comparison_is_regression(comparison)), "layout",
        export_layout(&comparison->layout), "functions", export_functions(analysis, diagnosis),
        "passes", export_passes(analysis, pair), "searches", export_searches(analysis, pair),
        "diagnosis", export_diagnosis(analysis, diagnosis));
}

static json_t *export_needs(const Grid *grid, const Finding *finding)
{
    json_t *needs = json_object();
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        const gboolean *allowed = finding->levels->pdata[axis];
        json_t *levels = json_array();
        for (int level = 0; level < (int)grid_axis(grid, axis)->levels->len; level++)
            if (axis == finding->step->axis ? level == finding->step->to
                                            : allowed && allowed[level])
                json_array_append_new(levels, json_string(grid_level_name(grid, axis, level)));
        if (json_array_size(levels))
            json_object_set(needs, grid_axis(grid, axis)->name, levels);
        json_decref(levels);
    }
    return needs;
}

static const char *id_or_null(const Analysis *analysis, int cell)
{
    return cell == NO_INDEX ? NULL : analysis_cell_id(analysis, (guint)cell);
}

static json_t *export_summary(const Analysis *analysis)
{
    const Assessment *assessment = analysis->assessment;
    json_t *findings = json_array();
    pointers_for_each (const Finding, finding, analysis->regressions)
        json_array_append_new(
            findings, OBJECT("base", analysis_cell_id(analysis, finding->strongest->pair.base),
                             "cell", analysis_cell_id(analysis, finding->strongest->pair.cell),
                             "needs", export_needs(analysis->results->grid, finding), "comparisons",
                             finding->members));
    g_autoptr(GArray) ties = analysis_ties(analysis, FALSE);
    g_autoptr(GArray) unsettled = analysis_ties(analysis, TRUE);
    const CheckGap gap = analysis->workload->record.check_gap;
    return OBJECT("name", analysis->workload->record.name, "baseline",
                  id_or_null(analysis, assessment->baseline), "fastest",
                  id_or_null(analysis, assessment->fastest), "tied",
                  cell_ids(analysis->results->grid, ties), "unsettled",
                  cell_ids(analysis->results->grid, unsettled), "findings", findings, "searches",
                  export_searches(analysis, NULL), "check_gap", gap ? check_gap_names[gap] : NULL,
                  "fixed_time", json_boolean(assessment->fixed_time != NO_INDEX), "client_cpus",
                  analysis->workload->record.client_cpus);
}

static json_t *export_host(const Results *results)
{
    const RunRecord *run = &results->run;
    json_t *missing = json_object(), *caveats = json_array();
    array_for_each (const EventRecord, event, results->events)
        if (event->missing)
            json_object_set_new(missing, event->name, json_string(event->missing));
    array_for_each (const Condition, condition, results->conditions)
        json_array_append_new(
            caveats, OBJECT("topic", condition->topic, "problem", condition->problem, "remedy",
                            condition->remedy && *condition->remedy ? condition->remedy : NULL));
    return OBJECT("cpu", run->cpu, "cpus", run->cpus, "sampler", run->sampler, "memory_node",
                  run->memory_node < 0 ? json_null() : json_integer(run->memory_node), "kernel",
                  run->kernel, "system", run->system, "missing_events", missing, "caveats",
                  caveats);
}

static void keep_what_is_equal(json_t *shared, const json_t *other)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(shared, key, value)
    {
        if (!json_equal(value, json_object_get(other, key)))
            json_object_set_new(shared, key, json_null());
    }
}

// On a cluster, a field in which the nodes differ is null.
static json_t *export_shared_host(const GPtrArray *analyses)
{
    json_t *shared = NULL;
    pointers_for_each (const Analysis, analysis, analyses) {
        if (analysis->workload->record.lost)
            continue;
        json_t *host = export_host(analysis->results);
        shared = shared ? shared : json_incref(host);
        keep_what_is_equal(shared, host);
        json_decref(host);
    }
    return shared ? shared : export_host(analyses_results(analyses));
}

static json_t *export_mean(const GPtrArray *group, guint cell)
{
    json_t *names = json_array();
    pointers_for_each (const Analysis, analysis, group)
        if (suite_counts_in_mean(analysis, cell))
            json_array_append_new(names, json_string(analysis->workload->record.name));
    const Mean mean = suite_mean(group, cell);
    return OBJECT("cell", analysis_cell_id(group->pdata[0], cell), "cpu",
                  analyses_results(group)->run.cpu, "workloads", names,
                  RATIO(mean.change.ratio, mean.change));
}

// Null for one workload.
static json_t *export_suite(const GPtrArray *analyses)
{
    if (analyses->len < 2)
        return json_null();
    g_autoptr(GArray) cells = suite_cells(analyses);
    json_t *means = json_array();
    owned_for_each (const GPtrArray, group, suite_groups(analyses))
        array_for_each (const guint, cell, cells)
            json_array_append_new(means, export_mean(group, *cell));
    const Analysis *first = analyses->pdata[0];
    return OBJECT("baseline", analysis_cell_id(first, (guint)first->results->run.baseline), "means",
                  means);
}

static json_t *export_rung(const Grid *grid, Rung rung)
{
    return OBJECT("cell", grid_cell(grid, rung.cell)->id, RATIO(rung.change.ratio, rung.change));
}

static json_t *export_steps(const Recommendation *self)
{
    json_t *steps = json_array();
    BuildCost before = choice_cost(self, self->baseline);
    array_for_each (const Rung, rung, self->ladder) {
        const BuildCost after = choice_cost(self, rung->cell);
        json_array_append_new(steps, WITH(export_rung(self->results->grid, *rung), "compile_ratio",
                                          after.compile_seconds / before.compile_seconds,
                                          "text_ratio", after.text_bytes / before.text_bytes));
        before = after;
    }
    return steps;
}

static json_t *export_offers(const Recommendation *self)
{
    json_t *offers = json_array();
    array_for_each (const Rung, offer, self->riskier)
        json_array_append_new(offers, WITH(export_rung(self->results->grid, *offer), "gives_up",
                                           cell_price(self->results, offer->cell).sentence));
    return offers;
}

static json_t *export_tried(const Tried *tried)
{
    json_t *cells = json_array();
    const Grid *grid = tried ? tried->choice->results->grid : NULL;
    for (guint cell = 0; tried && cell < grid->cells->len; cell++) {
        if (!tried_flags(grid, cell))
            continue;
        const WorkloadResults *failed = tried_find_failure(tried, cell);
        Rung rung = {cell, {.ratio = NAN, .low = NAN, .high = NAN}};
        if (!failed)
            rung.change = recommendation_judge(tried->choice, tried->incumbent, cell);
        json_array_append_new(cells, WITH(export_rung(grid, rung), "flags", tried_flags(grid, cell),
                                          "against", grid_cell(grid, tried->incumbent)->id,
                                          "fails_in", failed ? failed->record.name : NULL));
    }
    return cells;
}

// So that the recommendation names no cell that a workload lacks.
static void put_added_cells(FILE *out, const Results *raced, guint workload)
{
    g_autoptr(Analysis) analysis = analysis_new(raced, workload);
    for (guint cell = 0; cell < raced->grid->cells->len; cell++)
        if (tried_flags(raced->grid, cell) && analysis_outcome(analysis, cell)->status == STATUS_OK)
            put(out, ",\n", export_cell(analysis, cell), 0);
}

static json_t *export_recommendation(const Recommendation *self, const Tried *tried)
{
    static const char *const confirmations[] = {[CONFIRMATION_NOT_NEEDED] = "not-needed",
                                                [CONFIRMATION_MISSING] = "missing",
                                                [CONFIRMATION_FRESH] = "fresh"};
    if (self->problem)
        return json_null();
    const Grid *grid = self->results->grid;
    g_autofree char *command = choice_command(self);
    const Rung best = {self->cell, self->gain};
    return WITH(export_rung(grid, best), "command", command, "options",
                texts(self->worst->workload->cells[self->cell].recipe.options), "baseline",
                grid_cell(grid, self->baseline)->id, "worst_workload",
                self->worst->workload->record.name, "worst_ratio", self->worst_gain.ratio, "same",
                cell_ids(grid, self->same), "unsettled", cell_ids(grid, self->unsettled),
                "confirmation", confirmations[self->confirmation], "rounds",
                self->gain.estimate.count, "trained_on_measured",
                json_boolean(choice_is_trained_on_measured(self)), "simplest",
                export_rung(grid, self->simplest), "steps", export_steps(self), "riskier",
                export_offers(self), "tried", export_tried(tried));
}

// Those of the latest run that have been written.
static json_t *export_bugs(const GPtrArray *bugs)
{
    json_t *array = json_array();
    pointers_for_each (const Bug, bug, bugs) {
        g_auto(GStrv) workloads = bug_workloads(bug);
        const BugEntry *entry = (const BugEntry *)bug->entries->data;
        if (bug->entries->len && bug->losses->len)
            json_array_append_new(array, OBJECT("folder", entry->folder, "title", entry->title,
                                                "workloads", texts(workloads)));
    }
    return array;
}

void json_write_report(FILE *out, const GPtrArray *analyses, const GPtrArray *bugs)
{
    const Results *results = analyses_results(analyses);
    const RunRecord *run = &results->run;
    put(out, "{",
        OBJECT("schema", JSON_SCHEMA, "version", run->version, "title", run->title, "started",
               run->started, "finished", json_boolean(run->finished), "left_out", run->left_out,
               "metric", run->metric, "threshold", run->threshold_percent, "host",
               export_shared_host(analyses)),
        JSON_EMBED);
    g_autoptr(Recommendation) own = choice_recommend(analyses);
    g_autoptr(Tried) tried = tried_new(own);
    put(out, ",\n \"recommendation\": ", export_recommendation(tried_outcome(tried, own), tried),
        JSON_ENCODE_ANY);
    put(out, ",\n \"suite\": ", export_suite(analyses), JSON_ENCODE_ANY);
    put(out, ",\n \"bugs\": ", bugs ? export_bugs(bugs) : json_null(), JSON_ENCODE_ANY);
    (void)fputs(",\n \"workloads\": [", out);
    pointers_for_each (const Analysis, analysis, analyses) {
        const WorkloadRecord *record = &analysis->workload->record;
        json_t *summary = WITH(export_summary(analysis), "lost", record->lost, "node", record->node,
                               "host", record->node ? export_host(analysis->results) : json_null());
        if (metric_is_printed(analysis->metric))
            WITH(summary, "unit", analysis->metric->printed.unit, "better",
                 analysis->metric->higher_is_better ? "higher" : "lower");
        put(out, analysis_index ? ",\n  {" : "\n  {", summary, JSON_EMBED);
        (void)fputs(",\n   \"cells\": [", out);
        put_each(out, analysis, analysis->workload->cell_count, export_cell);
        if (tried && tried->is_adopted)
            put_added_cells(out, results->tried, analysis->index);
        (void)fputs("],\n   \"comparisons\": [", out);
        put_each(out, analysis, analysis->assessment->comparisons->len, export_comparison);
        (void)fputs("]}", out);
    }
    (void)fputs("]}\n", out);
}
