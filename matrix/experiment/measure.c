#include "matrix/experiment/measure.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

enum { MAX_ROUNDS = 100000, MAX_SECONDS = 100000000 };

const char *const measure_keys[] = {"metric",  "threshold", "method", "rounds", "budget",
                                    "timeout", "cpus",      "events", "layout", NULL};
const char *const method_names[] = {"auto", "lockstep", "solo", "identical", NULL};

void measure_init(Measure *measure)
{
    *measure = (Measure){
        .metric = metric_named("time"),
        .threshold_percent = 1,
        .timeout_seconds = 600,
        .check_layout = TRUE,
        .origins = word_table_new(g_free),
    };
}

// NAN unless the text is one number, with `unit` after it or nothing.
static double parse_number(const char *text, const char *unit)
{
    char *end = NULL;
    const double number = g_ascii_strtod(text, &end);
    return end != text && (!*end || strcmp(end, unit) == 0) ? number : NAN;
}

static gboolean set_seconds(double *seconds, const char *key, const char *text, GError **error)
{
    *seconds = parse_number(text, "s");
    return (*seconds > 0 && *seconds < MAX_SECONDS) ||
           fail_input(error, "%s must be a positive number of seconds, not '%s'", key, text);
}

static int choose(const char *key, const char *text, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    g_autofree char *advice = word_suggest(text, choices);
    fail_input(error, "unknown %s '%s'; %s", key, text, advice);
    return -1;
}

static char **split_events(const char *text)
{
    // The commas of cpu/event=1,umask=2/ are its own.
    g_auto(GStrv) names = pattern_split("/[^/ ]*/(*SKIP)(*FAIL)|[, ]", text);
    g_auto(GStrv) events = g_new0(char *, 1);
    for (char **name = names; *name; name++)
        if (**name && !g_strv_contains(WORDS(name + 1), *name))
            words_append(&events, *name);
    return g_steal_pointer(&events);
}

static gboolean set_value(Measure *measure, const char *key, const char *text, GError **error)
{
    if (strcmp(key, "budget") == 0)
        return set_seconds(&measure->budget_seconds, key, text, error);
    if (strcmp(key, "timeout") == 0)
        return set_seconds(&measure->timeout_seconds, key, text, error);
    if (strcmp(key, "threshold") == 0) {
        measure->threshold_percent = parse_number(text, "%");
        return (measure->threshold_percent >= 0 && measure->threshold_percent < 100) ||
               fail_input(error, "threshold must be a percentage below 100, not '%s'", text);
    }
    if (strcmp(key, "rounds") == 0) {
        const double rounds = parse_number(text, "");
        if (!(rounds >= 2 && rounds <= MAX_ROUNDS && rounds == floor(rounds)))
            return fail_input(error, "rounds must be a whole number from 2 to %d, not '%s'",
                              MAX_ROUNDS, text);
        measure->rounds = (guint)rounds;
        return TRUE;
    }
    if (strcmp(key, "method") == 0) {
        const int method =
            choose(key, text, (const char *[]){"auto", "lockstep", "solo", NULL}, error);
        measure->method = (Method)MAX(method, 0);
        return method >= 0;
    }
    if (strcmp(key, "layout") == 0) {
        const int choice = choose(key, text, (const char *[]){"off", "auto", NULL}, error);
        measure->check_layout = choice == 1;
        return choice >= 0;
    }
    if (strcmp(key, "events") == 0) {
        g_strfreev(measure->events);
        measure->events = split_events(text);
        return TRUE;
    }
    if (strcmp(key, "metric") == 0) {
        measure->metric = metric_named(text);
    } else {
        g_free(measure->cpus);
        measure->cpus = g_strdup(text);
    }
    return *text || fail_input(error, "%s is empty", key);
}

gboolean measure_set(Measure *measure, const char *key, const char *text, const char *origin,
                     GError **error)
{
    g_hash_table_insert(measure->origins, g_strdup(key), g_strdup(origin));
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return set_value(measure, key, bare, error) || fail_at(error, origin);
}

const char *measure_origin(const Measure *measure, const char *key)
{
    return g_hash_table_lookup(measure->origins, key);
}
