#include "matrix/results/results.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/owner.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

static void add_arrays(Results *results, void *owner, Scope scope)
{
    for (TableId table = 0; table < TABLE_COUNT; table++) {
        if (tables[table].scope != scope || tables[table].single || table == TABLE_LEVELS ||
            table == TABLE_CELLS)
            continue;
        GArray *rows = g_array_new(FALSE, FALSE, (guint)tables[table].record_size);
        G_STRUCT_MEMBER(GArray *, owner, tables[table].home) = rows;
        g_ptr_array_add(results->arrays, rows);
    }
}

static void add_workload(Results *results)
{
    WorkloadResults *workload = g_new0(WorkloadResults, 1);
    workload->cell_count = results->grid->cells->len;
    workload->cells = g_new0(CellResults, workload->cell_count);
    add_arrays(results, workload, SCOPE_WORKLOAD);
    for (guint i = 0; i < workload->cell_count; i++) {
        workload->cells[i].outcome = (Outcome){.compile_seconds = NAN, .text_bytes = NAN};
        add_arrays(results, &workload->cells[i], SCOPE_CELL);
    }
    g_ptr_array_add(results->workloads, workload);
}

DEFINE_FREE(WorkloadResults, workload_results_free, (cells, g_free))

Results *results_new(void)
{
    Results *results = g_new0(Results, 1);
    results->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    results->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    results->grid = grid_new();
    results->workloads = g_ptr_array_new_with_free_func((GDestroyNotify)workload_results_free);
    add_arrays(results, results, SCOPE_RUN);
    return results;
}

// Gives the record copies of its text. Programs and compilers print any bytes; from here on all
// text is UTF-8. FALSE when it lacks a field that is needed.
static gboolean adopt_text(Results *results, const Table *table, void *record)
{
    gboolean is_whole = TRUE;
    for (const Field *field = table->fields; field->name; field++) {
        char ***words = G_STRUCT_MEMBER_P(record, field->offset);
        const char **text = G_STRUCT_MEMBER_P(record, field->offset);
        is_whole &= !field->is_needed || *text;
        if (field->type == FIELD_WORDS && *words)
            g_ptr_array_add(results->lists, *words = g_strdupv(*words));
        if (field->type != FIELD_TEXT || !*text)
            continue;
        g_autofree char *mended =
            g_utf8_validate(*text, -1, NULL) ? NULL : g_utf8_make_valid(*text, -1);
        *text = g_intern_string(mended ? mended : *text);
    }
    return is_whole;
}

static gboolean add_level(Grid *grid, const LevelRecord *level)
{
    if (grid->cells->len)
        return FALSE;
    if (level->axis == (int)grid->axes->len)
        g_ptr_array_add(grid->axes, axis_new(level->axis_name));
    return level->axis >= 0 && level->axis < (int)grid->axes->len &&
           axis_add_level(grid->axes->pdata[level->axis], level->name);
}

static gboolean add_cell(Grid *grid, const CellRecord *cell)
{
    g_autofree int *levels = g_new0(int, grid->axes->len + 1);
    char *next = (char *)cell->levels;
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        levels[axis] = next ? (int)strtol(next, &next, 10) : NO_INDEX;
        if (levels[axis] < 0 || levels[axis] >= (int)grid_axis(grid, axis)->levels->len)
            return FALSE;
    }
    grid_add_cell(grid, levels);
    return grid->axes->len > 0;
}

// A row replaces an earlier one of its number.
static gboolean put_numbered(GArray *rows, int number, const void *record)
{
    const gsize size = g_array_get_element_size(rows);
    if ((guint)number > rows->len)
        return FALSE;
    g_array_set_size(rows, MAX(rows->len, (guint)number + 1));
    memcpy(rows->data + (gsize)number * size, record, size);
    return TRUE;
}

// Whether what the record refers to is there. It also clears the pointers that are not stored.
static gboolean settle_record(const Results *results, const WorkloadResults *workload,
                              TableId table, Place place, void *record)
{
    switch (table) {
    case TABLE_WORKLOADS:
        return ((WorkloadRecord *)record)->run &&
               (guint)results->run.baseline < workload->cell_count;
    case TABLE_DEFINITIONS:
        ((Workload *)record)->metrics = NULL;
        return ((Workload *)record)->run != NULL;
    case TABLE_METRICS: {
        const PrintedMetric *metric = record;
        return metric->source == SOURCE_BENCHMARK ||
               (metric->source == SOURCE_PATTERN && metric->pattern);
    }
    case TABLE_RECIPES: {
        Recipe *recipe = record;
        recipe->workload = &workload->definition;
        recipe->origin = NULL;
        return !recipe->compiler || recipe->compiler[0];
    }
    case TABLE_FAILED_RUNS:
        return ((FailedRun *)record)->detail && status_is_failure(((FailedRun *)record)->status);
    case TABLE_CALLS: {
        const int caller = ((CallNode *)record)->caller;
        return caller >= NO_INDEX && caller < (int)workload->cells[place.cell].calls->len;
    }
    case TABLE_SEARCHES:
        return (guint)((SearchRecord *)record)->base < workload->cell_count &&
               (guint)((SearchRecord *)record)->cell < workload->cell_count;
    default:
        return TRUE;
    }
}

static gboolean put_record(void *owner, TableId table, const void *record)
{
    void *home = G_STRUCT_MEMBER_P(owner, tables[table].home);
    if (table == TABLE_SEARCHES)
        return put_numbered(*(GArray **)home, ((const SearchRecord *)record)->number, record);
    if (table == TABLE_FAILED_RUNS)
        return put_numbered(*(GArray **)home, ((const FailedRun *)record)->number, record);
    if (tables[table].single)
        memcpy(home, record, tables[table].record_size);
    else
        g_array_append_vals(*(GArray **)home, record, 1);
    return TRUE;
}

gboolean results_add(Results *results, TableId table, Place place, const void *record)
{
    const Scope scope = tables[table].scope;
    g_autofree void *copy = g_memdup2(record, tables[table].record_size);
    const gboolean is_whole = adopt_text(results, &tables[table], copy);
    if (table == TABLE_LEVELS)
        return is_whole && add_level(results->grid, copy);
    if (table == TABLE_CELLS)
        return add_cell(results->grid, copy);
    if (scope == SCOPE_RUN)
        return put_record(results, table, copy) && is_whole;
    if (table == TABLE_WORKLOADS && place.workload == results->workloads->len)
        add_workload(results);
    if (place.workload >= results->workloads->len ||
        (scope == SCOPE_CELL && place.cell >= results->grid->cells->len))
        return FALSE;
    WorkloadResults *workload = results->workloads->pdata[place.workload];
    return settle_record(results, workload, table, place, copy) &&
           put_record(scope == SCOPE_CELL ? (void *)&workload->cells[place.cell] : workload, table,
                      copy) &&
           is_whole;
}

const Reduction *workload_results_reduction(const WorkloadResults *workload, int search)
{
    for (guint i = workload->reductions->len; i-- > 0;)
        if (g_array_index(workload->reductions, Reduction, i).search == search)
            return &g_array_index(workload->reductions, Reduction, i);
    return NULL;
}

guint workload_results_count_steps(const WorkloadResults *workload, int search)
{
    guint count = 0;
    array_for_each (const SearchStep, step, workload->search_steps)
        count += step->search == search && step->role != ROLE_SCREEN;
    return count;
}

Metric results_metric(const Results *results, guint workload)
{
    const PrintedMetric *printed =
        &((const WorkloadResults *)results->workloads->pdata[workload])->printed;
    return printed->name ? metric_printed(printed) : metric_named(results->run.metric);
}

GArray *results_siblings(const Results *results, guint place)
{
    const WorkloadResults *own = results->workloads->pdata[place];
    GArray *places = g_array_new(FALSE, FALSE, sizeof(guint));
    pointers_for_each (const WorkloadResults, other, results->workloads)
        if (other == own || (own->printed.name && other->definition.name == own->definition.name))
            g_array_append_val(places, other_index);
    return places;
}

guint *workload_results_twins(const WorkloadResults *workload)
{
    guint *twins = g_new0(guint, workload->cell_count);
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    for (guint cell = 0; cell < workload->cell_count; cell++) {
        const char *digest = workload->cells[cell].outcome.digest;
        const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(first, digest));
        twins[cell] = known ? known - 1 : cell;
        if (digest && !known)
            g_hash_table_insert(first, (gpointer)digest, GUINT_TO_POINTER(cell + 1));
    }
    return twins;
}

int workload_results_baseline(const WorkloadResults *workload, guint baseline)
{
    if (workload->cells[baseline].outcome.status == STATUS_OK)
        return (int)baseline;
    for (guint cell = 0; cell < workload->cell_count; cell++)
        if (workload->cells[cell].outcome.status == STATUS_OK)
            return (int)cell;
    return NO_INDEX;
}

gboolean results_have_failure(const Results *results)
{
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        for (guint cell = 0; cell < workload->cell_count; cell++)
            if (status_is_failure(workload->cells[cell].outcome.status))
                return TRUE;
    return FALSE;
}

const Results *results_on_node(const Results *results, guint workload, Results *view)
{
    const WorkloadResults *measured = results->workloads->pdata[workload];
    const WorkloadRecord *record = &measured->record;
    if (!record->node)
        return results;
    *view = *results;
    view->conditions = measured->node_conditions;
    view->events = measured->node_events;
    view->run.cpu = record->cpu;
    view->run.cpus = record->cpus;
    view->run.kernel = record->kernel;
    view->run.system = record->system;
    view->run.sampler = record->sampler;
    view->run.cpu_count = record->cpu_count;
    view->run.memory_node = record->memory_node;
    view->run.samples_kernel = record->samples_kernel;
    return view;
}

Experiment *experiment_revive(const Results *results, guint index, GError **error)
{
    const RunRecord *run = &results->run;
    const Workload *stored =
        &((const WorkloadResults *)results->workloads->pdata[index])->definition;
    if (!stored->name)
        fail_input(error, "the results do not say how the workload was built");
    if (!stored->name || !workload_check_files(stored, error))
        return NULL;
    Experiment *experiment = experiment_new(stored->name);
    Workload *workload = workload_copy(stored);
    const Metric metric = results_metric(results, index);
    workload->has_printed = metric_is_printed(&metric);
    if (workload->has_printed)
        workload->metrics =
            g_array_append_val(g_array_new(FALSE, FALSE, sizeof(PrintedMetric)), metric.printed);
    g_autoptr(GArray) siblings = results_siblings(results, index);
    array_for_each (const guint, place, siblings) {
        const char *pattern = results_metric(results, *place).printed.pattern;
        if (pattern && *place != index)
            words_append(&workload->other_patterns, pattern);
    }
    g_ptr_array_add(experiment->workloads, workload);
    g_ptr_array_add(experiment->grid->axes, axis_new("variant"));

    Measure *measure = &experiment->measure;
    measure->metric = metric_named(run->metric);
    measure->threshold_percent = run->threshold_percent;
    measure->method = run->method;
    measure->timeout_seconds = run->timeout_seconds;
    measure->check_layout = run->check_layout;
    // One core is chosen afresh, but several were the user's choice.
    measure->cpus = run->cpu_count > 1 ? g_strdup(run->cpus) : NULL;
    return experiment;
}
