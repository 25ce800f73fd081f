#include "matrix/experiment/metric.h"
#include "matrix/words.h"

#include <string.h>

static const Metric named[] = {
    {.name = "time",
     .source = SOURCE_CLOCK,
     .unit = IN_SECONDS,
     .holds_in_lockstep = TRUE,
     .includes_waiting = TRUE,
     .profiles_program = TRUE,
     .words = {NULL, FALSE, "slower", "faster", "slowdown"}},
    {.name = "compile-time",
     .source = SOURCE_CLOCK,
     .unit = IN_SECONDS,
     .holds_in_lockstep = TRUE,
     .includes_waiting = TRUE,
     .runs_compiler = TRUE,
     .words = {"compile time", FALSE, "slower", "faster", "slowdown"}},
};

static const Metric any_event = {
    .source = SOURCE_COUNTER,
    .unit = IN_EVENTS,
    .profiles_program = TRUE,
    .words = {NULL, TRUE, "higher", "lower", "growth"},
};

static const Metric any_benchmark = {
    .source = SOURCE_BENCHMARK,
    .unit = IN_NANOSECONDS,
    .profiles_program = TRUE,
    .runs_alone = TRUE,
    .words = {NULL, TRUE, "slower", "faster", "slowdown"},
};

// By the unit; the first that fits. A ratio is one of costs, so "25% slower" is as true of a rate
// as of a time, where "25% lower" would not be.
static const struct {
    const char *units;
    gboolean higher_is_better, profiles_program;
    MetricWords words;
} by_unit[] = {
    {"^([mnuµμ]?s|(milli|micro|nano|[mnu])?sec(ond)?s?|min|cycles|ticks)(/|$)",
     FALSE,
     TRUE,
     {NULL, TRUE, "slower", "faster", "slowdown"}},
    {"(/|per )([mnuµμ]?s|sec(ond)?|min(ute)?|cycle)$|ps$|hz$",
     TRUE,
     TRUE,
     {NULL, TRUE, "slower", "faster", "slowdown"}},
    {"^([kmgt]i?)?b(ytes)?$", FALSE, FALSE, {NULL, TRUE, "higher", "lower", "growth"}},
    {"", FALSE, TRUE, {NULL, TRUE, "higher", "lower", "growth"}},
    {"", TRUE, TRUE, {NULL, TRUE, "worse", "better", "loss"}},
};

// These gain from lockstep as time does. Any other count, the switches would disturb.
static gboolean follows_clock(const char *event)
{
    g_autofree char *name = g_ascii_strdown(event, (gssize)strcspn(event, ":"));
    return g_strv_contains(
        (const char *[]){"cycles", "cpu-cycles", "task-clock", "cpu-clock", NULL}, name);
}

Metric metric_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(named); i++)
        if (strcmp(name, named[i].name) == 0)
            return named[i];
    Metric metric = any_event;
    metric.name = metric.words.noun = g_intern_string(name);
    metric.holds_in_lockstep = follows_clock(name);
    return metric;
}

static Metric metric_of_pattern(const PrintedMetric *printed)
{
    gsize row = 0;
    while (by_unit[row].higher_is_better != !!printed->higher_is_better ||
           !g_regex_match_simple(by_unit[row].units, printed->unit ? printed->unit : "",
                                 G_REGEX_CASELESS, 0))
        row++;
    return (Metric){.source = SOURCE_PATTERN,
                    .unit = IN_OWN_UNIT,
                    .higher_is_better = by_unit[row].higher_is_better,
                    .profiles_program = by_unit[row].profiles_program,
                    .words = by_unit[row].words};
}

Metric metric_printed(const PrintedMetric *printed)
{
    Metric metric = printed->source == SOURCE_PATTERN ? metric_of_pattern(printed) : any_benchmark;
    metric.holds_in_lockstep = TRUE; // by its own clock, or by the one that is preloaded
    metric.printed = *printed;
    metric.name = metric.words.noun = metric.printed.name = g_intern_string(printed->name);
    metric.printed.pattern = g_intern_string(printed->pattern);
    metric.printed.unit = g_intern_string(printed->unit);
    metric.printed.function = g_intern_string(printed->function);
    return metric;
}

char **metric_names(void)
{
    g_auto(GStrv) names = g_new0(char *, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(named); i++)
        words_append(&names, named[i].name);
    return g_steal_pointer(&names);
}
