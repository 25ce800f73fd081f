#include "matrix/text/compile_reports.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/text/lines.h"
#include "matrix/words.h"

#include <string.h>

#define ROW "^\\s*(\\d{1,20})\\s+([A-Za-z][\\w.+-]*)\\s+-\\s+(\\S.*)"

// Less than any mail's width, since the padding is often squeezed out after the wrapping.
enum { SHORTEST_WRAPPED = 50 };

// Whether line[1] is the end of line[0]'s description, as opposed to a remark.
static gboolean goes_on(const char *const *line)
{
    if (!line[1] || strlen(line[0]) < SHORTEST_WRAPPED || pattern_matches(ROW, line[1]) ||
        !pattern_matches("^\\s*[\\w(].*(?<!:)$", line[1]))
        return FALSE;
    return pattern_matches(ROW, line[2]) ||
           pattern_matches("^\\s*[a-z(]\\S*(?: \\S+){0,4}(?<![.?!,])$", line[1]);
}

// Reads the rows that follow each other from `line` on, and returns the line after them.
static const char *const *read_rows(const char *const *line, GArray *rows)
{
    for (; pattern_matches(ROW, *line); line++) {
        g_auto(GStrv) row = pattern_first(ROW, *line);
        const char *rest = goes_on(line) ? *++line : "";
        g_autofree char *name = g_strdup_printf("%s - %s %s", row[2], row[3], rest);
        const Figure figure = {name_intern(name), decimal_read(row[1])};
        g_array_append_val(rows, figure);
    }
    return line;
}

// "3 files - all fine" has the shape of a row too.
static gboolean sounds_like_llvm(const GArray *rows)
{
    array_for_each (const Figure, row, rows)
        if (pattern_matches("^\\S+ - (?:Number|Num|#) ", row->name))
            return TRUE;
    return FALSE;
}

GArray *llvm_stats_read(const char *const *lines, guint *blocks)
{
    GArray *figures = figures_new();
    gboolean announced = FALSE;
    *blocks = 0;
    for (const char *const *line = lines; *line;) {
        if (!strchr(*line, '-') || !pattern_matches(ROW, *line)) {
            announced |= strstr(*line++, "Statistics Collected") != NULL;
            continue;
        }
        g_autoptr(GArray) rows = figures_new();
        line = read_rows(line, rows);
        if (!announced && !sounds_like_llvm(rows))
            continue;
        // One block may repeat a name, so only its first row can tell that it is another.
        if (announced || !*blocks || figures_entry(figures, g_array_index(rows, Figure, 0).name))
            ++*blocks;
        announced = FALSE;
        array_for_each (const Figure, row, rows) {
            Figure *known = figures_entry(figures, row->name);
            if (known && pattern_matches("^\\S+ - Max(?:imum)?\\b", row->name))
                known->value = MAX(known->value, row->value);
            else if (figures->len < MOST_FIGURES)
                figures_add(figures, row->name, row->value);
        }
    }
    return figures;
}

GArray *llvm_stats_parse(const char *text)
{
    g_auto(GStrv) lines = lines_split(text);
    guint blocks;
    return llvm_stats_read(WORDS(lines), &blocks);
}
