// The JSON of a history and of several machines.
#include "matrix/each.h"
#include "reports/export/export.h"
#include "reports/export/values.h"

static json_t *export_point(const Point *point)
{
    const Judgement *judged = &point->comparison.judgement;
    return OBJECT(RATIO(judged->ratio, *judged), "verdict", verdict_names[judged->verdict],
                  "regression", json_boolean(comparison_is_regression(&point->comparison)));
}

static json_t *export_change(const Track *track, const Point *point)
{
    static const char *const names[] = {
        [ASPECT_BASE_CODE] = "base-code", [ASPECT_CELL_CODE] = "cell-code",
        [ASPECT_COMPILER] = "compiler",   [ASPECT_FLAGS] = "flags",
        [ASPECT_COMMAND] = "command",     [ASPECT_CPU] = "cpu"};
    const Point *before = track_point(track, (guint)point->changed_from);
    json_t *differences = json_array();
    for (Aspect aspect = 0; aspect < G_N_ELEMENTS(names); aspect++)
        if (points_differences(before, point) >> aspect & 1)
            json_array_append_new(differences, json_string(names[aspect]));
    return OBJECT("run", point->column, "since", before->column, "ratio",
                  point->comparison.judgement.ratio / before->comparison.judgement.ratio,
                  "differences", differences);
}

static json_t *export_over_runs(const Track *track)
{
    json_t *points = json_array(), *changes = json_array();
    array_for_each (const Point, point, track->points) {
        json_array_append_new(points, WITH(export_point(point), "run", point->column));
        if (point->changed_from != NO_INDEX)
            json_array_append_new(changes, export_change(track, point));
    }
    return OBJECT("workload", track->workload, "metric", track->metric, "base", track->base, "cell",
                  track->cell, "runs", points, "changes", changes);
}

void json_write_history(FILE *out, const Tracks *history)
{
    json_t *runs = json_array(), *tracks = json_array();
    array_for_each (const PastRun, run, history->runs)
        json_array_append_new(runs,
                              OBJECT("run", run->run, "started", run->started, "finished",
                                     json_boolean(run->finished), "cpu", run->cpu, "regressions",
                                     run->regressions, "failed_cells", run->failures));
    pointers_for_each (const Track, track, history->all)
        json_array_append_new(tracks, export_over_runs(track));
    write_whole(out, OBJECT("schema", JSON_SCHEMA, "runs", runs, "comparisons", tracks));
}

static json_t *export_over_machines(const Track *track, guint count)
{
    json_t *points = json_array();
    for (guint machine = 0; machine < count; machine++) {
        const Point *point = track_in_column(track, machine);
        json_array_append_new(points, point && point->is_compared ? WITH(export_point(point), "cpu",
                                                                         point->aspects[ASPECT_CPU])
                                                                  : json_null());
    }
    return OBJECT("workload", track->workload, "base", track->base, "cell", track->cell, "machines",
                  points);
}

void json_write_machines(FILE *out, const Tracks *sides)
{
    json_t *tracks = json_array();
    pointers_for_each (const Track, track, sides->all)
        json_array_append_new(tracks, export_over_machines(track, sides->machines->len));
    (void)fprintf(out, "{\"schema\": %d,\n \"comparisons\": ", JSON_SCHEMA);
    write_whole(out, tracks);
    (void)fputs(",\n \"machines\": [", out);
    array_for_each (const Machine, machine, sides->machines) {
        json_t *folder = json_string(machine->folder);
        (void)fputs(machine_index ? ",\n{\"folder\": " : "\n{\"folder\": ", out);
        json_dumpf(folder, out, JSON_ENCODE_ANY);
        json_decref(folder);
        (void)fputs(", \"report\":\n", out);
        json_write_report(out, machine->analyses, NULL);
        (void)fputs("}", out);
    }
    (void)fputs("]}\n", out);
}
