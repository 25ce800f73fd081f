#include "matrix/text/perf_report.h"

#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/pattern.h"
#include "matrix/text/lines.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

enum { MOST_EVENTS = 256 };
// No profile has this many samples, so a nameless column that implies more holds periods.
#define MOST_SAMPLES 1e8

typedef struct {
    const char *event; // these three as in a PerfProfile
    double event_count, samples;
    char **header;
    GPtrArray *rows;
    const char *last_line; // of the last row
    gboolean grouped;
} Table;

// Indices into a row's percents and fields; -1 for a column that is not there.
typedef struct {
    int self, samples, period, symbol;
    int first_key;
} Columns;

// One row of a table, cut into columns whose meaning is still open.
typedef struct {
    char **percents;
    char **fields; // the other columns, without the symbol if that is marked
    char *symbol;  // what follows "[.]" or "[k]"; NULL without such a mark
    gboolean in_kernel;
} PerfRow;

// The interactive browser starts a row with + or -. The output of `perf diff` and of -t goes on
// with a sign or a separator, and must not pass for a row.
#define ROW "^\\s*(?:[+-]\\s+)?((?:\\d{1,3}[.,]\\d\\d%\\s+)++)([^\\s,;|+-].*)"
#define MARK "(?:^|\\s)\\[([.kguH])\\](?:\\s+|$)"
#define HEADER "^[#\\s]*((?:Overhead|Children|Self)(?:\\s+[A-Za-z/][\\w:/%\\[\\]]*)+)$"

enum { NARROWEST_MAIL = 70, MOST_WRAPS = 60 };

static gboolean is_unclosed(const char *text)
{
    int depth = 0;
    for (const char *c = text; *c; c++)
        depth += (*c == '<' || *c == '(') - (*c == '>' || *c == ')');
    return depth > 0;
}

// Whether the first word of line[1] would not have fitted on line[0]. Around a mark, padding that
// was trimmed since may have filled the line.
static gboolean may_be_wrapped(const char *const *line)
{
    if (!line[1] || !*line[1] ||
        pattern_matches("^\\s*(?:[|#]|--|(?:[+-]\\s+)?[\\d.,]+%)", line[1]))
        return FALSE;
    const char *next = line[1] + strspn(line[1], " \t");
    return pattern_matches(MARK "$", *line) ||
           strlen(*line) + 1 + strcspn(next, " \t") > NARROWEST_MAIL ||
           pattern_matches(MARK, line[1]);
}

// Prose may follow a row directly, so only a row that lacks something takes the next line.
static gboolean lacks_next(const char *row, const char *next)
{
    if (pattern_matches(MARK, row))
        return pattern_matches(MARK "$", row) || (is_unclosed(row) && !strstr(row, "operator<")) ||
               (g_str_has_suffix(row, ")") && strcmp(next, "const") == 0);
    return pattern_matches(MARK "|^[\\w\\x80-\\xff.:]*[\\w\\x80-\\xff]$", next);
}

static GString *unwrap(const char *const **line, const char *start)
{
    GString *row = g_string_new(start);
    for (int i = 0; i < MOST_WRAPS && may_be_wrapped(*line) && lacks_next(row->str, (*line)[1]);
         i++) {
        const char *next = *++*line;
        g_string_append(row, pattern_matches(MARK, row->str) ? " " : "  ");
        g_string_append(row, next + strspn(next, " \t"));
    }
    return row;
}

// Reads the row that starts at *line, and leaves *line at its last line. NULL if none starts there.
// `under_header` admits rows that have neither a mark nor perf's spacing.
static PerfRow *perf_row_read(const char *const **line, gboolean under_header)
{
    g_auto(GStrv) parts = strchr(**line, '%') ? pattern_first(ROW, **line) : NULL;
    // "12.50% slower" is prose, and "12.50% main;f" a folded call chain.
    if (!parts || !(pattern_matches("(?:  |\\t)$", parts[1]) || pattern_matches(MARK, parts[2]) ||
                    (under_header && pattern_matches("^\\d+ ", parts[2]))))
        return NULL;
    g_autoptr(GString) text = unwrap(line, parts[2]);
    g_auto(GStrv) marked = pattern_first("^(.*?)" MARK "(.*?)(?:  |\\t|$)", text->str);
    PerfRow *row = NEW(PerfRow, pattern_split("%\\s*(?=\\d)", parts[1]), g_new0(char *, 1),
                       marked ? g_strdup(marked[3]) : NULL, marked && *marked[2] == 'k');
    // Columns are two spaces apart, but a count is a column of its own even after squeezing.
    matches_for_each (column, "\\d+(?= )|[^ \t](?: ?[^ \t])*+", marked ? marked[1] : text->str)
        words_append(&row->fields, column[0]);
    return row;
}

DEFINE_FREE(PerfRow, perf_row_free, percents, fields, symbol)

// The column names, if this line is a header; else NULL.
static char **perf_header_read(const char *const *line)
{
    const char first = (*line)[strspn(*line, "# \t")];
    g_auto(GStrv) header = first && strchr("OCS", first) ? pattern_first(HEADER, *line) : NULL;
    if (!header ||
        !pattern_matches("\\s(?:Self|Samples|Period|Command|Shared|Symbol)|  |\\t", header[1]))
        return NULL;
    const gboolean wrapped =
        line[1] && pattern_matches("^\\s*(?:Shared|Object|Symbol)\\b[\\w\\s]*$", line[1]);
    g_autofree char *whole = g_strjoin(" ", header[1], wrapped ? line[1] : NULL, NULL);
    // Only these names hold a space.
    g_autofree char *names = pattern_replace("Shared (?=Object)|guest ", name_intern(whole), "");
    return g_strsplit(names, " ", -1);
}

DEFINE_FREE(PerfProfile, profile_free, entries, names)

static double count_at(const PerfRow *row, int field)
{
    guint64 count;
    return field >= 0 && field < (int)g_strv_length(row->fields) &&
                   g_ascii_string_to_unsigned(row->fields[field], 10, 0, G_MAXINT64, &count, NULL)
               ? (double)count
               : NAN;
}

static double percent_at(const PerfRow *row, int column)
{
    return column < (int)g_strv_length(row->percents) ? decimal_read(row->percents[column]) : NAN;
}

// A group of events repeats each numeric column for every member. The leader comes first.
static Columns columns_from_header(char **name, const PerfRow *row)
{
    Columns columns = {0, -1, -1, -1, 0};
    int shares = 0;
    for (; *name && globs_match("Overhead Children Self Latency sys usr", *name); name++, shares++)
        if (strcmp(*name, "Self") == 0)
            columns.self = shares;
    const int members = MAX(1, (int)g_strv_length(row->percents) / MAX(shares, 1));
    columns.self *= members;
    for (int field = 0; *name; name++) {
        if (strcmp(*name, "Samples") == 0)
            columns.samples = field;
        else if (strcmp(*name, "Period") == 0)
            columns.period = field;
        else if (strcmp(*name, "Symbol") == 0)
            columns.symbol = field;
        const gboolean is_count = field == columns.samples || field == columns.period;
        field += is_count ? members : 1;
        columns.first_key = is_count ? field : columns.first_key;
    }
    return columns;
}

// What every row implies for the whole, if the column is a count; NAN for a PID or a CPU number.
static double implied_total(const GPtrArray *rows, int self, int field)
{
    double least = INFINITY, most = 0;
    pointers_for_each (const PerfRow, row, rows) {
        const double count = count_at(row, field), percent = percent_at(row, self);
        if (isnan(count))
            return NAN;
        if (percent >= 1) {
            least = fmin(least, 100 * count / percent);
            most = fmax(most, 100 * count / percent);
        }
    }
    return most > 0 && most <= 2 * least ? most : NAN;
}

static Columns columns_from_rows(const GPtrArray *rows)
{
    Columns columns = {.self = 1, .samples = -1, .period = -1, .symbol = -1};
    pointers_for_each (const PerfRow, row, rows)
        if (g_strv_length(row->percents) != 2 || percent_at(row, 0) < percent_at(row, 1))
            columns.self = 0;
    for (int field = 0; field < 2; field++) {
        const double total = implied_total(rows, columns.self, field);
        if (isnan(total))
            break;
        if (total < MOST_SAMPLES && field == 0)
            columns.samples = field;
        else
            columns.period = field;
        columns.first_key++;
    }
    return columns;
}

// NULL for a row that was cut before its name.
static char *name_of(const PerfRow *row, const Columns *columns, gboolean has_header)
{
    const int count = (int)g_strv_length(row->fields);
    const char *symbol = row->symbol;
    if (!symbol && count <= MAX(columns->first_key, columns->symbol))
        return NULL;
    if (!symbol && has_header && columns->symbol < 0) {
        g_autofree char *keys = g_strjoinv(" ", row->fields + columns->first_key);
        return name_tidy(keys);
    }
    if (!symbol)
        symbol = row->fields[has_header ? columns->symbol : count - 1];
    if (!*symbol)
        return NULL;
    if (pattern_matches("^(?:0x[0-9a-f]+|0{8,})$", symbol))
        symbol = UNNAMED_SYMBOL;
    g_autofree char *name = g_strconcat(symbol, row->in_kernel ? " [kernel]" : "", NULL);
    return name_tidy(name);
}

// Rows of one name are summed.
static void add_entries(PerfProfile *profile, const GPtrArray *rows, const Columns *columns)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    pointers_for_each (const PerfRow, row, rows) {
        g_autofree char *name = name_of(row, columns, !profile->guessed);
        const double share = percent_at(row, columns->self) / 100,
                     samples = count_at(row, columns->samples);
        if (!name || isnan(share) || (share == 0 && !(samples > 0)))
            continue;
        profile->has_inlined |= g_str_has_suffix(name, "(inlined)");
        const PerfEntry none = {.name = g_string_chunk_insert_const(profile->names, name)};
        const guint index = array_enter(profile->entries, indexes, none.name, &none);
        PerfEntry *entry = &g_array_index(profile->entries, PerfEntry, index);
        entry->share += share;
        entry->samples += samples;
        entry->period += count_at(row, columns->period);
    }
}

static PerfProfile *profile_of(const Table *table)
{
    // Where symbols are marked, rows without a mark are prose or the upper levels of --hierarchy.
    g_autoptr(GPtrArray) marked = g_ptr_array_new();
    pointers_for_each (PerfRow, row, table->rows)
        if (row->symbol)
            g_ptr_array_add(marked, row);
    const GPtrArray *rows = marked->len ? marked : table->rows;
    const Columns columns = table->header ? columns_from_header(table->header, rows->pdata[0])
                                          : columns_from_rows(rows);
    PerfProfile *profile =
        NEW(PerfProfile, .event = table->event,
            // A group's totals are over all its events.
            .event_count = table->grouped ? NAN : table->event_count, .samples = table->samples,
            .entries = g_array_new(FALSE, FALSE, sizeof(PerfEntry)),
            .by_symbol = marked->len || columns.symbol >= 0 || !table->header,
            .guessed = !table->header, .names = g_string_chunk_new(1 << 12));
    add_entries(profile, rows, &columns);
    return profile;
}

static void close_table(Table *table, GPtrArray *profiles)
{
    PerfProfile *twin = NULL;
    pointers_for_each (PerfProfile, known, profiles)
        if (!twin && (known->event == table->event || !table->event))
            twin = known;
    if (table->rows->len && twin) {
        twin->more = TRUE;
    } else if (table->rows->len && profiles->len < MOST_EVENTS) {
        PerfProfile *profile = profile_of(table);
        g_ptr_array_add(profiles, profile);
        if (!profile->entries->len)
            g_ptr_array_remove(profiles, profile);
    }
    g_ptr_array_set_size(table->rows, 0);
    g_strfreev(table->header);
    *table = (Table){.event_count = NAN, .samples = NAN, .rows = table->rows};
}

static void read_heading(const char *const *line, Table *table, GPtrArray *profiles)
{
    g_autofree char *text = g_strjoin(" ", line[0], line[1], NULL);
    g_auto(GStrv) title = pattern_first(
        "^[#\\s]*Samples:\\s+(\\d{1,12})([KMG]?)\\s+of\\s+event(s?)\\s+'([^']+)'", text);
    if (title) {
        close_table(table, profiles);
        g_auto(GStrv) leader =
            *title[3] ? pattern_first("^(?:.*\\{)?\\s*(\\S+?)(?:,\\s|\\s*\\}|$)", title[4]) : NULL;
        table->event = name_intern(leader ? leader[1] : title[4]);
        const gsize thousands = *title[2] ? 1 + strcspn("KMG", title[2]) : 0;
        table->grouped = *title[3] != '\0';
        table->samples =
            table->grouped ? NAN : decimal_read(title[1]) * pow(1000, (double)thousands);
    }
    g_auto(GStrv) count = pattern_first("Event\\s+count\\s+\\(approx\\.\\):\\s+(\\d{1,20})", text);
    if (count && isnan(table->event_count) && table->rows->len == 0)
        table->event_count = decimal_read(count[1]);
}

// Shares only fall down a table, so a rise after a gap is another table that lacks its header.
// Call graphs leave gaps too, but no rise; --hierarchy, with its slashes, has both.
static gboolean starts_again(const Table *table, const PerfRow *row, const char *line_before)
{
    const PerfRow *last = table->rows->len ? table->rows->pdata[table->rows->len - 1] : NULL;
    return last && !last->symbol == !row->symbol && percent_at(row, 0) > percent_at(last, 0) &&
           line_before != table->last_line &&
           !(table->header && g_strv_contains(WORDS(table->header), "/"));
}

GPtrArray *perf_report_read(const char *const *lines)
{
    GPtrArray *profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)perf_row_free);
    Table table = {.event_count = NAN, .samples = NAN, .rows = rows};
    for (const char *const *line = lines; *line; line++) {
        const char *line_before = line == lines ? NULL : line[-1];
        char **header = perf_header_read(line);
        PerfRow *row = header ? NULL : perf_row_read(&line, table.header != NULL);
        if ((header && rows->len) || (row && starts_again(&table, row, line_before)))
            close_table(&table, profiles);
        if (header) {
            g_strfreev(table.header);
            table.header = header;
        } else if (row) {
            g_ptr_array_add(rows, row);
            table.last_line = *line;
        } else if (strstr(*line, "Samples:") || strstr(*line, "Event")) {
            read_heading(line, &table, profiles);
        }
    }
    close_table(&table, profiles);
    return profiles;
}
