#include "matrix/text/perf_rows.h"

#include "matrix/text/lines.h"
#include "matrix/words.h"

#include <string.h>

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
    if (!line[1] || !*line[1] || line_matches(line[1], "^\\s*(?:[|#]|--|(?:[+-]\\s+)?[\\d.,]+%)"))
        return FALSE;
    const char *next = line[1] + strspn(line[1], " \t");
    return line_matches(*line, MARK "$") ||
           strlen(*line) + 1 + strcspn(next, " \t") > NARROWEST_MAIL || line_matches(line[1], MARK);
}

// Prose may follow a row directly, so only a row that lacks something takes the next line.
static gboolean lacks_next(const char *row, const char *next)
{
    if (line_matches(row, MARK))
        return line_matches(row, MARK "$") || (is_unclosed(row) && !strstr(row, "operator<")) ||
               (g_str_has_suffix(row, ")") && strcmp(next, "const") == 0);
    return line_matches(next, MARK "|^[\\w.:]*\\w$");
}

static GString *unwrap(const char *const **line, const char *start)
{
    GString *row = g_string_new(start);
    for (int i = 0; i < MOST_WRAPS && may_be_wrapped(*line) && lacks_next(row->str, (*line)[1]);
         i++) {
        const char *next = *++*line;
        g_string_append(row, line_matches(row->str, MARK) ? " " : "  ");
        g_string_append(row, next + strspn(next, " \t"));
    }
    return row;
}

// Columns are two spaces apart, but a count is a column of its own even after squeezing.
static char **split_columns(const char *text)
{
    g_auto(GStrv) columns = g_new0(char *, 1);
    for (text += strspn(text, " \t"); *text; text += strspn(text, " \t")) {
        gsize length = strspn(text, "0123456789");
        if (text[length] != ' ')
            while (text[length] && text[length] != '\t' && !g_str_has_prefix(text + length, "  "))
                length++;
        g_autofree char *column = g_strndup(text, length);
        words_append(&columns, g_strchomp(column));
        text += length;
    }
    return g_steal_pointer(&columns);
}

PerfRow *perf_row_read(const char *const **line, gboolean under_header)
{
    g_auto(GStrv) parts = strchr(**line, '%') ? line_match(**line, ROW) : NULL;
    // "12.50% slower" is prose, and "12.50% main;f" a folded call chain.
    if (!parts || !(line_matches(parts[1], "(?:  |\\t)$") || line_matches(parts[2], MARK) ||
                    (under_header && line_matches(parts[2], "^\\d+ "))))
        return NULL;
    g_autoptr(GString) text = unwrap(line, parts[2]);
    g_auto(GStrv) marked = line_match(text->str, "^(.*?)" MARK "(.*?)(?:  |\\t|$)");
    PerfRow *row = g_new0(PerfRow, 1);
    *row = (PerfRow){g_array_new(FALSE, FALSE, sizeof(double)),
                     split_columns(marked ? marked[1] : text->str),
                     marked ? g_strdup(marked[3]) : NULL, marked && *marked[2] == 'k'};
    g_auto(GStrv) percents = g_strsplit(g_strchomp(parts[1]), "%", -1);
    for (char **percent = percents; **percent; percent++) {
        const double value = decimal_read(*percent);
        g_array_append_val(row->percents, value);
    }
    return row;
}

void perf_row_free(PerfRow *row)
{
    g_array_unref(row->percents);
    g_strfreev(row->fields);
    g_free(row->symbol);
    g_free(row);
}

char **perf_header_read(const char *const *line)
{
    const char first = (*line)[strspn(*line, "# \t")];
    g_auto(GStrv) header = first && strchr("OCS", first) ? line_match(*line, HEADER) : NULL;
    if (!header ||
        !line_matches(header[1], "\\s(?:Self|Samples|Period|Command|Shared|Symbol)|  |\\t"))
        return NULL;
    const gboolean wrapped =
        line[1] && line_matches(line[1], "^\\s*(?:Shared|Object|Symbol)\\b[\\w\\s]*$");
    g_autofree char *whole = g_strjoin(" ", header[1], wrapped ? line[1] : NULL, NULL);
    // Only these names hold a space.
    g_autoptr(GString) names = g_string_new(name_intern(whole));
    g_string_replace(names, "Shared Object", "Object", 0);
    g_string_replace(names, "guest ", "", 0);
    return g_strsplit(names->str, " ", -1);
}
