#include "matrix/text/google_benchmark.h"

#include "matrix/pattern.h"
#include "matrix/stats/estimate.h"
#include "matrix/words.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

// The library's regular expressions have a limit on their states.
enum { LONGEST_FILTER = 20000 };

// Follows the name of a benchmark that has the name of an earlier one.
#define SERIAL " #(\\d+)$"

// The library puts a benchmark's choice of clock, and its threads, into its name.
static gboolean asks_for_real_time(const char *name)
{
    return pattern_matches("/(real|manual)_time(/threads:\\d+)?( #\\d+)?$", name);
}

static gboolean times_one_thread(const char *name)
{
    return !asks_for_real_time(name) &&
           !pattern_matches("/process_time|/threads:(?!1\\b)\\d", name);
}

const char *google_benchmark_field(const PrintedMetric *metric)
{
    return asks_for_real_time(metric->name) ||
                   (times_one_thread(metric->name) && !metric->by_cpu_clock)
               ? "real_time"
               : "cpu_time";
}

guint google_benchmark_serial(const PrintedMetric *metric)
{
    g_autofree char *serial = metric->shares_run ? pattern_capture(SERIAL, metric->name) : NULL;
    return serial ? (guint)g_ascii_strtoull(serial, NULL, 10) : 1;
}

static const char *text_of(const json_t *row, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : otherwise;
}

static const char *name_of(const json_t *row)
{
    return text_of(row, "run_name", text_of(row, "name", NULL));
}

// Of the aggregates only the median is read, which is all there is of a repeated benchmark that
// hides its repetitions.
static gboolean is_reading(const json_t *row)
{
    return name_of(row) && strcmp(text_of(row, "aggregate_name", "median"), "median") == 0;
}

static double nanoseconds_of(const json_t *row, const char *field)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
        if (strcmp(text_of(row, "time_unit", "ns"), units[i]) == 0)
            return json_number_value(json_object_get(row, field)) * pow(1000, (double)i);
    return 0;
}

// The order in which benchmarks were registered, which tells apart those of one name.
static json_int_t rank_of(const json_t *row)
{
    return json_integer_value(json_object_get(row, "family_index")) * G_MAXINT32 +
           json_integer_value(json_object_get(row, "per_family_instance_index"));
}

static PrintedMetric metric_of(const json_t *rows, const json_t *own)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    gboolean has_namesake = FALSE;
    const json_t *row = NULL;
    for (gsize i = 0; (row = json_array_get(rows, i)); i++) {
        if (!is_reading(row) || strcmp(name_of(row), name_of(own)) != 0)
            continue;
        has_namesake |= rank_of(row) != rank_of(own);
        if (rank_of(row) < rank_of(own))
            g_hash_table_add(earlier, GSIZE_TO_POINTER(rank_of(row)));
    }
    const guint serial = g_hash_table_size(earlier) + 1;
    g_autofree char *name =
        serial > 1 ? g_strdup_printf("%s #%u", name_of(own), serial) : g_strdup(name_of(own));
    return (PrintedMetric){.source = SOURCE_BENCHMARK,
                           .name = g_intern_string(name),
                           .unit = "ns",
                           .by_cpu_clock = times_one_thread(name),
                           .shares_run = has_namesake};
}

static PrintedFigure read_benchmark(const json_t *rows, gsize first, PrintedMetric metric)
{
    const json_t *own = json_array_get(rows, first), *row = NULL;
    const char *field = google_benchmark_field(&metric);
    PrintedFigure figure = {.metric = metric};
    g_autoptr(GArray) times = values_new();
    g_autoptr(GArray) real_times = values_new();
    for (gsize i = first; !figure.problem && (row = json_array_get(rows, i)); i++) {
        if (!is_reading(row) || rank_of(row) != rank_of(own) ||
            strcmp(name_of(row), name_of(own)) != 0)
            continue;
        figure.skipped = json_is_true(json_object_get(row, "skipped"));
        if (figure.skipped)
            figure.problem = g_strconcat(
                "the benchmark skipped itself: ", text_of(row, "skip_message", ""), NULL);
        else if (json_is_true(json_object_get(row, "error_occurred")))
            figure.problem = g_strconcat(
                "the benchmark reported an error: ", text_of(row, "error_message", ""), NULL);
        g_array_append_vals(times, &(double){nanoseconds_of(row, field)}, 1);
        g_array_append_vals(real_times, &(double){nanoseconds_of(row, "real_time")}, 1);
    }
    figure.value = values_median(times);
    figure.real_time = metric.by_cpu_clock ? values_median(real_times) : 0;
    if (!figure.problem && !(figure.value > 0)) {
        figure.problem = g_strdup("the benchmark took no time, so its work may be optimised away");
        figure.skipped = TRUE;
    }
    figure.value = figure.problem ? NAN : figure.value;
    return figure;
}

// What the library writes is not quite JSON. After a row's "time_unit" come the program's own
// counters and label, under any names; a text has any bytes; a number may be NaN.
static json_t *load_report(const char *text)
{
    g_autofree char *fields =
        pattern_replace("^( {6}\"time_unit\": \"\\w+\"),(?:\\n {6}.*)++", text, "\\1");
    g_autofree char *finite = pattern_replace("\": -?(?i:nan|inf|infinity)\\b", fields, "\": null");
    g_autofree char *printable = pattern_replace("[\\x01-\\x09\\x0b-\\x1f]", finite, " ");
    g_autofree char *valid = g_utf8_make_valid(printable, -1);
    return json_loads(valid, JSON_ALLOW_NUL, NULL);
}

GArray *google_benchmark_read(const char *json)
{
    json_t *report = load_report(json);
    const json_t *rows = json_object_get(report, "benchmarks");
    GArray *figures = printed_figures_new();
    for (gsize i = 0; i < json_array_size(rows); i++) {
        if (!is_reading(json_array_get(rows, i)))
            continue;
        const PrintedMetric metric = metric_of(rows, json_array_get(rows, i));
        if (printed_figures_find(figures, metric.name))
            continue;
        const PrintedFigure figure = read_benchmark(rows, i, metric);
        g_array_append_val(figures, figure);
    }
    json_decref(report);
    return figures;
}

char **google_benchmark_arguments(const char *path, const char *const *names)
{
    g_autofree char *out = g_strconcat("--benchmark_out=", path, NULL);
    char **arguments = NULL;
    words_add(&arguments, out, "--benchmark_out_format=json", NULL);
    g_autoptr(GString) filter = g_string_new("--benchmark_filter=^(");
    for (const char *const *name = names; name && *name; name++) {
        // These are all that a POSIX extended expression lets one escape.
        g_autofree char *literal = pattern_replace("[.[\\\\()*+?{|^$]", *name, "\\\\\\0");
        // A serial number may be ours, and so is the mark for bytes that are not UTF-8.
        g_autofree char *unnumbered = pattern_replace(SERIAL, literal, "(\\0)?");
        g_autofree char *any_bytes = pattern_replace("(?:\ufffd)+", unnumbered, ".+");
        g_string_append_printf(filter, "%s%s", any_bytes, name[1] ? "|" : ")$");
    }
    if (names && filter->len < LONGEST_FILTER)
        words_append(&arguments, filter->str);
    return arguments;
}
