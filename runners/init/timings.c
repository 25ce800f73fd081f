// Evidence in the sources that a program times itself.
#include "matrix/each.h"
#include "matrix/experiment/workload.h"
#include "matrix/pattern.h"
#include "runners/init/programs.h"
#include "runners/process/folder.h"

#include <string.h>

enum { MOST_RATES = 4 };

#define STRING "\"(?:[^\"\\\\\\n]++|\\\\.)*+\""
// The word before it, if any, then a conversion of printf's or a value put to a stream, then a
// unit.
#define RATE                                                                                       \
    "(?:(?:\\\\[nrt]|(?<![%\\w.\\\\]))([A-Za-z]\\w+)[ "                                            \
    ":=]*)?(?:%'?[-\\d.]*[lL]*[fgdu]|\"\\s*<<[^;\"]+<<\\s*\") *"                                   \
    "([A-Za-z]+/s(?:ec)?|[KMG]?(?:FLOPS|IPS)|fps)\\b"

// The project's own sources, from its folder.
static GPtrArray *list_sources(void)
{
    GPtrArray *paths = folder_list_files(".");
    for (guint i = paths->len; i-- > 0;) {
        char *path = paths->pdata[i];
        memmove(path, path + strlen("./"), strlen(path + strlen("./")) + 1);
        if (source_language(path) == LANGUAGE_NONE || promise_of(path) == PROMISE_FOREIGN)
            g_ptr_array_remove_index(paths, i);
    }
    return paths;
}

gboolean timings_use_benchmark(const char *text)
{
    return pattern_matches("^\\s*#\\s*include\\s*[<\"]benchmark/benchmark\\.h", text);
}

static char *stem_of(const char *path)
{
    return pattern_capture("([^/.]*)[^/]*$", path);
}

void timings_mark_benchmarks(GPtrArray *programs)
{
    g_autoptr(GPtrArray) paths = list_sources();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *stem = stem_of(paths->pdata[i]);
        g_autofree char *text = file_read_text(paths->pdata[i]);
        for (guint j = 0; j < programs->len && timings_use_benchmark(text); j++) {
            Program *program = programs->pdata[j];
            g_autofree char *name = stem_of(program->exe);
            program->is_google_benchmark |=
                strcmp(name, stem) == 0 ||
                (programs->len == 1 && promise_of(program->exe) == PROMISE_BENCHMARK);
        }
    }
}

gboolean timings_need_own_folder(void)
{
    g_autoptr(GPtrArray) paths = list_sources();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *text = file_read_text(paths->pdata[i]);
        g_autoptr(GPtrArray) found =
            pattern_all("^\\s*#.*(*SKIP)(*FAIL)|\"((?:\\./)?\\w[\\w.-]*/[\\w./-]*)\"", text);
        pointers_for_each (char *, match, found)
            if (g_file_test(match[1], G_FILE_TEST_EXISTS))
                return TRUE;
    }
    return FALSE;
}

// A rate without a label is known by its place among those of its line.
static char *pattern_for(const GPtrArray *rates, guint index, gboolean by_label)
{
    GString *pattern = g_string_new(NULL);
    for (guint i = 0; i < rates->len; i++) {
        char *const *rate = rates->pdata[i];
        if (i == index && by_label)
            g_string_append_printf(pattern, "\\b%s[ :=]*", rate[1]);
        if (i == index)
            g_string_append_printf(pattern, "([0-9.]+) *%s", rate[2]);
        else if (!by_label)
            g_string_append_printf(pattern, i < index ? "%s.*?" : ".*%s", rate[2]);
    }
    return g_string_free(pattern, FALSE);
}

static void add_rates(GArray *metrics, const GPtrArray *rates, gboolean by_label)
{
    for (guint i = 0; i < rates->len && metrics->len < MOST_RATES; i++) {
        char *const *rate = rates->pdata[i];
        g_autofree char *numbered = g_strdup_printf(rates->len > 1 ? "rate%u" : "rate", i + 1);
        g_autofree char *pattern = pattern_for(rates, i, by_label);
        const PrintedMetric metric = {.name = g_intern_string(by_label ? rate[1] : numbered),
                                      .pattern = g_intern_string(pattern),
                                      .unit = g_intern_string(rate[2])};
        gboolean is_new = *metric.name != '\0';
        for (guint j = 0; j < metrics->len; j++)
            is_new &= g_array_index(metrics, PrintedMetric, j).name != metric.name;
        if (is_new)
            g_array_append_val(metrics, metric);
    }
}

// All that have labels, else those of the line that has most.
static GArray *rates_in(const char *text)
{
    GArray *metrics = g_array_new(FALSE, FALSE, sizeof(PrintedMetric));
    g_autoptr(GPtrArray) all = pattern_all(RATE, text);
    add_rates(metrics, all, TRUE);
    g_autoptr(GPtrArray) lines =
        pattern_all("^.*" STRING ".*", all->len && !metrics->len ? text : "");
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(GPtrArray) rates = pattern_all(RATE, *(char **)lines->pdata[i]);
        if (rates->len > metrics->len)
            add_rates(g_array_set_size(metrics, 0), rates, FALSE);
    }
    return metrics;
}

static int promise_of_source(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return promise_of(path) + (promise_of(folder) == PROMISE_TEST ? PROMISE_TEST : 0);
}

GArray *timings_find_rates(char **path)
{
    g_autoptr(GPtrArray) paths = list_sources();
    GArray *best = NULL;
    for (guint i = 0; i < paths->len; i++) {
        if (best && promise_of_source(paths->pdata[i]) <= promise_of_source(*path))
            continue;
        g_autofree char *text = file_read_text(paths->pdata[i]);
        g_autoptr(GArray) rates = rates_in(text);
        if (rates->len == 0)
            continue;
        g_clear_pointer(&best, g_array_unref);
        best = g_steal_pointer(&rates);
        g_free(*path);
        *path = g_strdup(paths->pdata[i]);
    }
    return best;
}
