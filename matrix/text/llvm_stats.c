#include "matrix/text/llvm_stats.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/text/lines.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

#define ROW "^\\s*(\\d{1,20})\\s+([A-Za-z][\\w.+-]*)\\s+-\\s+(\\S.*)"

// Less than any mail's width, since the padding is often squeezed out after the wrapping.
enum { SHORTEST_WRAPPED = 50 };

static gboolean is_row(const char *line)
{
    return pattern_matches(ROW, line);
}

// Whether line[1] is the end of line[0]'s description, as opposed to a remark.
static gboolean goes_on(const char *const *line)
{
    if (!line[1] || strlen(line[0]) < SHORTEST_WRAPPED || is_row(line[1]) ||
        !pattern_matches("^\\s*[\\w(].*(?<!:)$", line[1]))
        return FALSE;
    return is_row(line[2]) || pattern_matches("^\\s*[a-z(]\\S*(?: \\S+){0,4}(?<![.?!,])$", line[1]);
}

static void add(GArray *figures, const char *name, double value)
{
    const double known = figures_find(figures, name);
    if (!isnan(known) && pattern_matches("^\\S+ - Max(?:imum)?\\b", name))
        value = fmax(value - known, 0);
    figures_add(figures, name, value);
}

// Reads the rows that follow each other from `line` on, and returns the line after them.
static const char *const *read_rows(const char *const *line, GArray *rows)
{
    for (; is_row(*line); line++) {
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
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    gboolean announced = FALSE;
    *blocks = 0;
    for (const char *const *line = lines; *line;) {
        if (!strchr(*line, '-') || !is_row(*line)) {
            announced |= strstr(*line++, "Statistics Collected") != NULL;
            continue;
        }
        g_autoptr(GArray) rows = figures_new();
        line = read_rows(line, rows);
        if (!announced && !sounds_like_llvm(rows))
            continue;
        // One block may repeat a name, so only its first row can tell that it is another.
        if (announced || !*blocks ||
            g_hash_table_contains(seen, g_array_index(rows, Figure, 0).name))
            ++*blocks;
        announced = FALSE;
        for (guint i = 0; i < rows->len && figures->len < MOST_FIGURES; i++) {
            const Figure *row = &g_array_index(rows, Figure, i);
            g_hash_table_add(seen, (gpointer)row->name);
            add(figures, row->name, row->value);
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
