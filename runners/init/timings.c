// Evidence in the sources that a program times itself.
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/init/guess.h"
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

gboolean source_uses_benchmark(const char *text)
{
    return pattern_matches("^\\s*#\\s*include\\s*[<\"]benchmark/benchmark\\.h", text);
}

static gboolean names_own_data(const char *text)
{
    matches_for_each (match, "^\\s*#.*(*SKIP)(*FAIL)|\"((?:\\./)?\\w[\\w.-]*/[\\w./-]*)\"", text)
        if (g_file_test(match[1], G_FILE_TEST_EXISTS))
            return TRUE;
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
        array_for_each (const PrintedMetric, other, metrics)
            is_new &= other->name != metric.name;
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
    pointers_for_each (char *, match, lines) {
        g_autoptr(GPtrArray) rates = pattern_all(RATE, match[0]);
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

void guess_timings(Guess *guess)
{
    owned_for_each (const char, file, folder_list_files(".")) {
        const char *path = file + strlen("./");
        if (source_language(path) == LANGUAGE_NONE || promise_of(path) == PROMISE_FOREIGN)
            continue;
        g_autofree char *text = file_read_text(path);
        if (source_uses_benchmark(text))
            words_take(&guess->benchmarks, bare_name(path));
        guess->names_own_data = guess->names_own_data || names_own_data(text);
        if (guess->rate_source && promise_of_source(path) <= promise_of_source(guess->rate_source))
            continue;
        g_autoptr(GArray) rates = rates_in(text);
        if (rates->len) {
            guess->rate_source = g_intern_string(path);
            g_array_append_vals(g_array_set_size(guess->rates, 0), rates->data, rates->len);
        }
    }
}
