#include "matrix/text/perf_stat.h"

#include "matrix/pattern.h"
#include "matrix/text/lines.h"

#include <math.h>
#include <string.h>

#define CLOCK "^(?:task|cpu)-clock"
#define MISSING "<not (?:counted|supported)>"
#define GROUPED "\\d{1,20}(?:[.,' ]\\d{2,3}(?!\\d)){0,8}(?:[.,]\\d{1,9})?"
#define PLAIN_ROW                                                                                  \
    "^\\s*(" MISSING "|" GROUPED ")(\\s+)(?:(msec|ns|Joules|MiB)\\s+)?([A-Za-z][^\\s#(]*)"         \
    "(\\s+\\(msec\\))?\\s*([#(\\[].*)?$"
// Value, separator, unit, event, error and running share.
#define SEPARATED_ROW                                                                              \
    "^\\s*(" MISSING "|\\d{1,20}(?:[.,]\\d{1,9})?)([,;|\\t])([A-Za-z]*)\\2"                        \
    "(\\w+/[^/\\s]*/\\w*|[A-Za-z][\\w.:=-]*)\\2(?:(" DECIMAL                                       \
    ")%\\2)?\\d+\\2(\\d{1,3}(?:[.,]\\d\\d)?)"
#define TIME_ROW                                                                                   \
    "^\\s*(\\d{1,9}(?:[.,]\\d{1,12})?)\\s+(?:\\+-\\s+[\\d.,]+\\s+)?seconds\\s+(time "              \
    "elapsed|user|sys)\\b(.*)"
#define EVENT_LIKE                                                                                 \
    "^(?:(?:cycles|instructions|branches|faults|migrations|cs|slots|r[0-9a-f]{3,})(?::\\w+)?$|"    \
    "\\w+[-_./:]\\w)"

typedef struct {
    PerfStat stat;
    gboolean announced, closed; // the opening line, and the time elapsed, were seen
} Reader;

// perf prints 2 or 6 decimals and never 3, so "4.354" is a whole number in every locale.
static gboolean has_decimals(const char *number)
{
    return pattern_matches("[.,](?!\\d{3}$)\\d+$", number);
}

static double read_grouped(const char *number)
{
    const gboolean fractional = has_decimals(number);
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *c = number; *c; c++)
        if (g_ascii_isdigit(*c) || (fractional && !strpbrk(c + 1, ".,") && strchr(".,", *c)))
            g_string_append_c(digits, *c);
    return decimal_read(digits->str);
}

// Without a unit, old versions print a clock in milliseconds and new ones in whole nanoseconds.
static double read_count(const char *number, const char *unit, const char *event)
{
    if (*number == '<')
        return NAN;
    const gboolean milliseconds =
        strstr(unit, "msec") || (pattern_matches(CLOCK, event) && has_decimals(number));
    return read_grouped(number) * (milliseconds ? 1e6 : 1);
}

static void add(Reader *reader, const char *event, double count, const char *running,
                const char *error)
{
    PerfStat *stat = &reader->stat;
    if (figures_entry(stat->counts, event)) {
        // Within one output, an event comes again when it is in two groups.
        stat->more |= !reader->announced || reader->closed;
        return;
    }
    figures_add(stat->counts, event, count);
    if (running && !isnan(count))
        figures_add(stat->running, event, decimal_read(running) / 100);
    if (error && *error && !isnan(count))
        figures_add(stat->errors, event, decimal_read(error) / 100);
}

// The brackets that end a row may be several lines down, after wrapping or a second remark.
static void add_with_tail(Reader *reader, const char *event, double count, const char *rest,
                          const char *const *next)
{
    enum { MOST_TAIL_LINES = 5 };
    g_autoptr(GString) tail = g_string_new(rest);
    for (int i = 0; i < MOST_TAIL_LINES && next[i] && *next[i]; i++) {
        if (pattern_matches("^\\s*(?:<|\\d[\\d.,' ]*\\s[A-Za-z]|[A-Za-z]\\S*\\s+#)", next[i]))
            break;
        g_string_append_printf(tail, " %s", next[i]);
    }
    g_autofree char *running = pattern_capture("[(\\[]\\s*(\\d{1,3}[.,]\\d\\d)%[)\\]]", tail->str);
    g_autofree char *error = pattern_capture("\\(\\s*\\+-\\s*(" DECIMAL ")%", tail->str);
    add(reader, event, count, running, error);
}

// "3 runs" and "6395 instructions" are prose.
static gboolean is_counter(const Reader *reader, char **row)
{
    const gboolean laid_out = strcmp(row[2], " ") != 0 || *row[3] || *row[5] || *row[6] == '#';
    const gboolean event_like = pattern_matches(EVENT_LIKE, row[4]);
    if (*row[1] == '<')
        return TRUE;
    return reader->announced && !reader->closed ? laid_out || event_like : laid_out && event_like;
}

static void read_line(Reader *reader, const char *const *line)
{
    g_auto(GStrv) separated = pattern_first(SEPARATED_ROW, *line);
    g_auto(GStrv) time = pattern_first(TIME_ROW, *line);
    g_auto(GStrv) row = pattern_first(PLAIN_ROW, *line);
    if (separated) {
        add(reader, separated[4], read_count(separated[1], separated[3], separated[4]),
            separated[6], separated[5]);
    } else if (time) {
        const char *cpu_time = *time[2] == 'u' ? TIME_USER : TIME_SYSTEM;
        add_with_tail(reader, *time[2] == 't' ? TIME_ELAPSED : cpu_time,
                      1e9 * decimal_read(time[1]), time[3], line + 1);
        reader->closed = TRUE;
    } else if (row && is_counter(reader, row)) {
        if (reader->closed)
            reader->stat.more = TRUE;
        else
            add_with_tail(reader, row[4], read_count(row[1], *row[3] ? row[3] : row[5], row[4]),
                          row[6], line + 1);
    }
}

PerfStat perf_stat_read(const char *const *lines)
{
    Reader reader = {.stat = {figures_new(), figures_new(), figures_new(), FALSE}};
    PerfStat *stat = &reader.stat;
    for (const char *const *line = lines; *line && !stat->more && stat->counts->len < MOST_FIGURES;
         line++) {
        const char first = (*line)[strspn(*line, " \t")];
        if (strstr(*line, "Performance counter stats")) {
            stat->more = stat->counts->len > 0;
            reader.announced = TRUE;
        } else if (g_ascii_isdigit(first) || first == '<') {
            read_line(&reader, line);
        }
    }
    return reader.stat;
}

void perf_stat_rename(PerfStat *stat, const char *event, const char *name)
{
    GArray *const arrays[] = {stat->counts, stat->running, stat->errors};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        if (figures_entry(arrays[i], event))
            figures_entry(arrays[i], event)->name = name;
}

gboolean perf_stat_is_time(const char *event)
{
    return pattern_matches(CLOCK "|^(?:duration|user|system)_time|^(?:" TIME_ELAPSED "|" TIME_USER
                                 "|" TIME_SYSTEM ")$",
                           event);
}
