// Every reading as a row of RFC 4180 CSV.
#include "matrix/each.h"
#include "matrix/search/found.h"
#include "reports/export/export.h"

#include <math.h>
#include <string.h>

// The folders may differ in their axes and events, so the columns are those of all of them.
typedef struct {
    FILE *out;
    GArray *axes, *events; // Figure, for their names
} Sheet;

static void put_bare_text(FILE *out, const char *text)
{
    // Quotes do not keep a spreadsheet from reading a formula; an apostrophe does.
    const char first = text[strspn(text, " ")];
    const char *guard = first && strchr("=+-@\t\r\n", first) ? "'" : "";
    // Some spreadsheets also split at a semicolon or a tab.
    const char *quote = strpbrk(text, ",\"\r\n;\t") ? "\"" : "";
    g_autoptr(GString) doubled = g_string_new(text);
    g_string_replace(doubled, "\"", "\"\"", 0);
    (void)fprintf(out, "%s%s%s%s", quote, guard, doubled->str, quote);
}

static void put_text(FILE *out, const char *text)
{
    (void)fputc(',', out);
    put_bare_text(out, text ? text : "");
}

static void put_number(FILE *out, double value, int decimals)
{
    (void)fputc(',', out);
    if (isfinite(value))
        (void)fprintf(out, "%.*f", decimals, value);
}

static void put_prefixed(FILE *out, const char *prefix, const GArray *columns)
{
    array_for_each (const Figure, column, columns) {
        g_autofree char *name = g_strconcat(prefix, column->name, NULL);
        put_text(out, name);
    }
}

static void put_header(const Sheet *sheet)
{
    (void)fputs("folder,workload,cell", sheet->out);
    put_prefixed(sheet->out, "level:", sheet->axes);
    (void)fputs(",status,node,cpu,cpus,metric,kind,round,heat,shift_bytes,wall_seconds,"
                "user_seconds,system_seconds,max_rss_bytes,metric_count",
                sheet->out);
    put_prefixed(sheet->out, "counter:", sheet->events);
    (void)fputs(",culprits\r\n", sheet->out);
}

static const char *level_on(const Grid *grid, guint cell, const char *axis_name)
{
    for (guint axis = 0; axis < grid->axes->len; axis++)
        if (strcmp(grid_axis(grid, axis)->name, axis_name) == 0)
            return grid_level_name(grid, axis, grid_cell(grid, cell)->levels[axis]);
    return NULL;
}

static void put_identity(const Sheet *sheet, const char *folder, const Analysis *analysis,
                         guint cell)
{
    const RunRecord *run = &analysis->results->run;
    put_bare_text(sheet->out, folder);
    put_text(sheet->out, analysis->workload->record.name);
    put_text(sheet->out, analysis_cell_id(analysis, cell));
    array_for_each (const Figure, axis, sheet->axes)
        put_text(sheet->out, level_on(analysis->results->grid, cell, axis->name));
    put_text(sheet->out, status_names[analysis_outcome(analysis, cell)->status]);
    put_text(sheet->out, analysis->workload->record.node);
    put_text(sheet->out, run->cpu);
    put_text(sheet->out, run->cpus);
    put_text(sheet->out, analysis->metric->name);
}

static void put_trial(FILE *out, const Trial *trial)
{
    put_text(out, trial->shift == FRESH ? "fresh" : trial_kind_names[trial->kind]);
    put_number(out, trial->round, 0);
    put_number(out, trial->heat, 0);
    put_number(out, trial->shift < 0 ? NAN : (double)trial->shift * SHIFT_STEP_BYTES, 0);
    put_number(out, (double)trial->wall_ns / 1e9, 9);
    put_number(out, (double)trial->user_ns / 1e9, 9);
    put_number(out, (double)trial->system_ns / 1e9, 9);
    put_number(out, (double)trial->max_rss_bytes, 0);
    put_number(out, trial->metric_count, trial->metric_count == floor(trial->metric_count) ? 0 : 9);
}

// Counts and trials are both stored by heat, so one pass serves: `next` is the first count that no
// earlier trial had.
static void put_counts(const Sheet *sheet, const GArray *events, const GArray *counts,
                       const Trial *trial, guint *next)
{
    const Count *all = (const Count *)counts->data;
    while (*next < counts->len && all[*next].heat < trial->heat)
        ++*next;
    const gboolean is_counted = trial->kind != TRIAL_LOCKSTEP && trial->shift == AS_BUILT;
    array_for_each (const Figure, event, sheet->events) {
        double value = NAN;
        for (guint i = *next; is_counted && i < counts->len && all[i].heat == trial->heat; i++)
            if ((guint)all[i].event < events->len &&
                strcmp(g_array_index(events, EventRecord, all[i].event).name, event->name) == 0)
                value = count_scaled(&all[i]);
        put_number(sheet->out, value, 0);
    }
}

// What `bisect` found about the cell: "cure: -fa | -fb; profile: f".
static char *list_culprits(const WorkloadResults *workload, guint cell)
{
    GString *text = g_string_new(NULL);
    owned_for_each (const SearchRecord, search, searches_current(workload, NULL)) {
        g_autoptr(GPtrArray) culprits = search_culprits(workload, search);
        for (guint j = 0; search->cell == (int)cell && j < culprits->len; j++) {
            const Culprit *culprit = culprits->pdata[j];
            if (j == 0)
                g_string_append_printf(text, "%s%s: ", text->len ? "; " : "",
                                       search_kind(search)->name);
            g_string_append_printf(text, "%s%s", j ? " | " : "", culprit->name);
            g_string_append(text, culprit_is_recovery(search, culprit) ? " (recovery)" : "");
        }
    }
    return g_string_free(text, FALSE);
}

static void put_cell(const Sheet *sheet, const char *folder, const Analysis *analysis, guint cell)
{
    const CellResults *readings = &analysis->workload->cells[cell];
    g_autofree char *culprits = list_culprits(analysis->workload, cell);
    guint next_count = 0;
    array_for_each (const Trial, trial, readings->trials) {
        put_identity(sheet, folder, analysis, cell);
        put_trial(sheet->out, trial);
        put_counts(sheet, analysis->results->events, readings->counts, trial, &next_count);
        put_text(sheet->out, culprits);
        (void)fputs("\r\n", sheet->out);
    }
}

void csv_write_readings(FILE *out, const GArray *machines)
{
    g_autoptr(GArray) axes = figures_new();
    g_autoptr(GArray) events = figures_new();
    array_for_each (const Machine, machine, machines)
        pointers_for_each (const Analysis, analysis, machine->analyses) {
            pointers_for_each (const Axis, axis, analysis->results->grid->axes)
                figures_add(axes, axis->name, 0);
            array_for_each (const EventRecord, event, analysis->results->events)
                figures_add(events, event->name, 0);
        }
    const Sheet sheet = {out, axes, events};
    put_header(&sheet);
    array_for_each (const Machine, machine, machines)
        pointers_for_each (const Analysis, analysis, machine->analyses)
            for (guint cell = 0; cell < analysis->workload->cell_count; cell++)
                put_cell(&sheet, machine->folder, analysis, cell);
}
