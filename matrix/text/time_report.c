#include "matrix/text/compile_reports.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/text/lines.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

#define SECONDS "(\\d{1,9}[.,]\\d\\d)(?!\\d)"
#define COLUMN "\\s*" SECONDS "\\s*\\(\\s*(\\d{1,3})\\s*%\\)(?:\\s*(?:usr|sys|wall))?"
#define ROW "^([^:]{1,60}):" COLUMN "(?:" COLUMN ")?(?:" COLUMN ")?"
#define TOTAL "^\\s*TOTAL\\s*:\\s*" SECONDS "(?:\\s+" SECONDS "\\s+" SECONDS ")?"

enum { NAME_WIDTH = 35 };
// GCC hides rows under 5 ms, so even a whole table falls short of its TOTAL.
#define WHOLE_FROM 0.9
#define HIDDEN_SECONDS 0.05

typedef struct {
    TimeReport report;
    GHashTable *names; // of the open table
    guint totals;
    gboolean only_wall;
} Reader;

// These are timers that run beside the passes. "callgraph construction" and "callgraph
// optimization" are not: they are exclusive, like any pass.
#define OVERLAPPING "^(?:phase |[|`]|callgraph (?:functions expansion|ipa passes)$)"

// Mail moves the last columns, or half of one, to a line of their own.
static char *unwrap(const char *const *line)
{
    const gboolean goes_on = line[1] && !strchr(line[1], ':') &&
                             pattern_matches("^(?:[\\s\\d.,()%kMGB]|usr|sys|wall|ggc)+$", line[1]);
    return g_strjoin(" ", line[0], goes_on ? line[1] : NULL, NULL);
}

static void read_row(Reader *reader, char **row)
{
    TimeReport *report = &reader->report;
    const char *usr = row[2], *sys = row[4], *wall = row[6];
    const gsize width = strlen(row[1]);
    // "Before: 7.10 (23%)" is prose. GCC pads its names.
    if (!*sys && width < NAME_WIDTH && !g_ascii_isspace(row[1][width - 1]))
        return;
    const char *name = name_intern(row[1]);
    if (!*name || pattern_matches(OVERLAPPING, name) || report->passes->len >= MOST_FIGURES)
        return;
    if (g_hash_table_contains(reader->names, name))
        g_hash_table_remove_all(reader->names);
    report->tables += g_hash_table_size(reader->names) == 0;
    g_hash_table_add(reader->names, (gpointer)name);
    report->unknown_clock |= !*wall && !reader->only_wall;
    figures_add(report->passes, name,
                *wall ? decimal_read(wall) : decimal_read(usr) + decimal_read(sys));
    const double first_percent = *sys ? NAN : decimal_read(row[3]);
    figures_add(report->shares, name, (*wall ? decimal_read(row[7]) : first_percent) / 100);
}

static void read_total(Reader *reader, char **total)
{
    TimeReport *report = &reader->report;
    report->tables += g_hash_table_size(reader->names) == 0;
    g_hash_table_remove_all(reader->names);
    reader->totals++;
    report->total_seconds += decimal_read(*total[3] ? total[3] : total[1]);
    report->cpu_seconds += *total[3] ? decimal_read(total[1]) + decimal_read(total[2]) : NAN;
}

static void finish(TimeReport *report, guint totals)
{
    if (totals == 0 || totals < report->tables)
        report->total_seconds = report->cpu_seconds = NAN;
    report->whole = figures_sum(report->passes) >=
                    WHOLE_FROM * report->total_seconds - HIDDEN_SECONDS * report->tables;
    if (report->tables <= 1)
        return;
    // The printed shares are each of one table.
    g_array_set_size(report->shares, 0);
    array_for_each (const Figure, pass, report->passes)
        if (report->total_seconds > 0)
            figures_add(report->shares, pass->name, pass->value / report->total_seconds);
}

TimeReport time_report_read(const char *const *lines)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Reader reader = {.report = {.passes = figures_new(), .shares = figures_new()}, .names = names};
    for (const char *const *line = lines; *line; line++) {
        if (strstr(*line, "Time variable")) {
            reader.only_wall = pattern_matches("Time variable\\s+wall", *line);
            g_hash_table_remove_all(names);
        }
        if (!strchr(*line, ':'))
            continue;
        g_autofree char *joined = unwrap(line);
        g_auto(GStrv) row = pattern_first(ROW, joined);
        g_auto(GStrv) total = pattern_first(TOTAL, joined);
        if (total)
            read_total(&reader, total);
        else if (row)
            read_row(&reader, row);
    }
    finish(&reader.report, reader.totals);
    return reader.report;
}

GArray *time_report_parse(const char *text)
{
    g_auto(GStrv) lines = lines_split(text);
    const TimeReport report = time_report_read(WORDS(lines));
    g_array_unref(report.shares);
    return report.passes;
}
