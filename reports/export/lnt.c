// A report in version 2 of LNT's format.
#include "matrix/each.h"
#include "reports/export/export.h"
#include "reports/export/values.h"

enum { LNT_FAIL = 1 };

static void set_known(json_t *test, const char *field, double value)
{
    if (isfinite(value))
        json_object_set_new(test, field, json_real(value));
}

// LNT sets runs of different days against each other, so it gets readings as they were taken,
// alone on the core, and no figure fitted to this run's ratios.
static void set_readings(json_t *test, const char *field, const Analysis *analysis, guint cell,
                         Quantity quantity, double scale)
{
    const CellResults *readings = assessment_readings(analysis->assessment, cell);
    json_t *samples = json_array();
    array_for_each (const Trial, trial, readings->trials) {
        if (trial->kind == TRIAL_SOLO && isfinite(trial_value(trial, quantity)))
            json_array_append_new(samples, json_real(scale * trial_value(trial, quantity)));
    }
    if (json_array_size(samples))
        json_object_set(test, field, samples);
    else
        set_known(test, field, scale * series_typical(readings, quantity));
    json_decref(samples);
}

static json_t *export_test(const Analysis *analysis, guint cell)
{
    const Outcome *outcome = analysis_outcome(analysis, cell);
    json_t *test = json_pack("{s:s++}", "name", analysis->workload->record.name, "/",
                             analysis_cell_id(analysis, cell));
    if (outcome->status != STATUS_OK) {
        const gboolean built =
            outcome->status != STATUS_BUILD_FAILED && outcome->status != STATUS_NO_PROFILE;
        json_object_set_new(test, built ? "execution_status" : "compile_status",
                            json_integer(LNT_FAIL));
        return test;
    }
    const Metric *metric = analysis->metric;
    const char *field = metric->higher_is_better ? "score" : "execution_time";
    // A printed figure keeps its own unit, but a benchmark's becomes seconds.
    const Quantity quantity = metric_is_printed(metric) ? QUANTITY_FIGURE : analysis->time;
    const double scale = metric->unit == IN_NANOSECONDS ? 1e-9 : 1;
    set_readings(test, metric->runs_compiler ? "compile_time" : field, analysis, cell, quantity,
                 scale);
    if (!metric->runs_compiler) {
        set_known(test, "compile_time", analysis_compile_seconds(analysis, cell));
        set_known(test, "mem_bytes", analysis_rss_bytes(analysis, cell));
    }
    set_known(test, "code_size", outcome->text_bytes);
    if (outcome->digest)
        json_object_set_new(test, "hash", json_string(outcome->digest));
    return test;
}

void lnt_write(FILE *out, const GPtrArray *analyses, guint run)
{
    json_t *tests = json_array();
    pointers_for_each (const Analysis, analysis, analyses) {
        for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
            const Status status = analysis_outcome(analysis, cell)->status;
            if (status == STATUS_OK || status_is_failure(status))
                json_array_append_new(tests, export_test(analysis, cell));
        }
    }
    const RunRecord *record = &analyses_results(analyses)->run;
    // LNT's times are UTC, without the "Z".
    g_autofree char *started = g_strndup(record->started, sizeof "2000-01-01T00:00:00" - 1);
    // It refuses a run whose machine has a known name and other details, so those go with the run.
    write_whole(out, json_pack("{s:s, s:{s:s++}, s:{s:s, s:s, s:o, s:s*, s:s*, s:s*}, s:o}",
                               "format_version", "2", "machine", "name", record->name, " on ",
                               record->cpu, "run", "start_time", started, "end_time", started,
                               "llvm_project_revision", json_sprintf("%u", run),
                               "optmatrix_version", record->version, "kernel", record->kernel,
                               "system", record->system, "tests", tests));
}
