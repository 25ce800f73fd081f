#include "matrix/text/printed.h"

#include "matrix/pattern.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 40, LONGEST_WORD = 200, CONTEXT_BYTES = 120, MOST_LINES_COUNTED = 64 };

// Between the thousands of a number, in any locale.
#define THOUSANDS "(?:['_ ]|\u00a0|\u202f|\u2009|\u2019)"

GArray *printed_figures_new(void)
{
    GArray *figures = g_array_new(FALSE, FALSE, sizeof(PrintedFigure));
    g_array_set_clear_func(figures, (GDestroyNotify)printed_figure_clear);
    return figures;
}

const PrintedFigure *printed_figures_find(const GArray *figures, const char *name)
{
    for (guint i = 0; figures && i < figures->len; i++)
        if (strcmp(g_array_index(figures, PrintedFigure, i).metric.name, name) == 0)
            return &g_array_index(figures, PrintedFigure, i);
    return NULL;
}

// Progress is printed over and over on one line, so a carriage return ends a line too.
GRegex *printed_pattern_compile(const char *pattern)
{
    return g_regex_new(pattern,
                       G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF | G_REGEX_OPTIMIZE,
                       0, NULL);
}

GBytes *printed_output_shorten(GBytes *output)
{
    gsize size = 0, copied = 0, word = 0;
    const char *text = g_bytes_get_data(output, &size);
    g_autoptr(GString) shorter = g_string_new(NULL);
    for (gsize at = 0; at <= size; at++) {
        if (at < size && (g_ascii_isalnum(text[at]) || text[at] == '.'))
            continue;
        if (at - word > LONGEST_WORD) {
            g_string_append_len(shorter, text + copied, (gssize)(word + LONGEST_NUMBER - copied));
            copied = at - LONGEST_NUMBER;
        }
        word = at + 1;
    }
    if (!copied)
        return g_bytes_ref(output);
    g_string_append_len(shorter, text + copied, (gssize)(size - copied));
    return g_string_free_to_bytes(g_steal_pointer(&shorter));
}

// Sets the figure's step and marks. NAN for what is no number.
static double read_number(const char *text, PrintedFigure *figure)
{
    // The groups are the sign, the whole part, the decimal mark, the fraction and the exponent.
    // Where both fit, as in 1,234 and 1.234, the English reading wins.
    g_auto(GStrv) parts =
        pattern_first("\\A\\s*([-+]?)(?=[.,]?\\d)"
                      "(?|([1-9]\\d{0,2}(?:(?:,|" THOUSANDS ")\\d{3})+|\\d*)(?:(\\.)(\\d+))?"
                      "|([1-9]\\d{0,2}(?:(?:\\.|" THOUSANDS ")\\d{3})+|\\d*)(?:(,)(\\d+))?)"
                      "(?:\\.?[eE]([-+]?\\d+))?[.,]?\\s*\\z",
                      text);
    if (!parts || strlen(text) >= LONGEST_NUMBER)
        return NAN;
    g_autofree char *whole = pattern_replace("\\D", parts[2], "");
    g_autofree char *plain = g_strdup_printf("%s0%s.%se%s", parts[1], whole, parts[4], parts[5]);
    figure->step = pow(10, g_ascii_strtod(parts[5], NULL) - (double)strlen(parts[4]));
    figure->form.decimal_mark = parts[3][0];
    figure->form.group_mark = parts[2][strspn(parts[2], "0123456789")];
    figure->form.is_ambiguous =
        pattern_matches("\\A\\s*\\+?[1-9]\\d{0,2}[.,]\\d{3}[.,]?\\s*\\z", text);
    return g_ascii_strtod(plain, NULL);
}

// Offsets in an output.
typedef struct {
    int start, end;             // of the group
    int whole_start, whole_end; // of all that the pattern took
} Match;

// The latest matches, enough of them to count lines by; the last one is last.
static GArray *find_matches(const char *pattern, GBytes *output, GError **error)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(output, &size);
    g_autoptr(GRegex) regex = printed_pattern_compile(pattern);
    g_autoptr(GMatchInfo) info = NULL;
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(Match));
    for (gboolean found =
             g_regex_match_full(regex, text ? text : "", (gssize)size, 0, 0, &info, error);
         found; found = g_match_info_next(info, error)) {
        Match match = {0};
        if (!g_match_info_fetch_pos(info, 1, &match.start, &match.end) || match.end <= match.start)
            continue;
        g_match_info_fetch_pos(info, 0, &match.whole_start, &match.whole_end);
        if (matches->len == 2 * MOST_LINES_COUNTED)
            g_array_remove_range(matches, 0, MOST_LINES_COUNTED);
        g_array_append_val(matches, match);
    }
    return matches;
}

// The parts of an excerpt, which is a GStrv: a match's line in three, without colours, and what the
// program printed from the end of that line on.
enum { BEFORE, NUMBER, AFTER, LATER, PARTS };

static char *copy_plain(const char *start, const char *end)
{
    g_autofree char *valid = g_utf8_make_valid(start, end - start);
    return pattern_replace("\\e\\[[0-9;?]*[A-Za-z]", valid, "");
}

static char **excerpt_of(GBytes *output, const Match *match)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(output, &size), *limit = text + size;
    const char *start = text + match->start, *end = text + match->end;
    while (start + 1 < end && g_ascii_isspace(*start))
        start++;
    const char *from = start, *to = end;
    // A backspace, like a carriage return, starts the next state of a progress line.
    while (from > text && !strchr("\r\n\b", from[-1]) && start - from < 8L * CONTEXT_BYTES)
        from--;
    while (to < limit && !strchr("\r\n\b", *to) && to - end < CONTEXT_BYTES)
        to++;
    char *parts[PARTS + 1] = {copy_plain(from, start), copy_plain(start, end), copy_plain(end, to),
                              copy_plain(to, to + MIN(limit - to, 8L * CONTEXT_BYTES))};
    return g_memdup2(parts, sizeof parts);
}

// Punctuation becomes space, since a spinner or a bar is made of it; and a plural its singular.
static const char *intern_words(const char *text)
{
    g_autofree char *words =
        pattern_replace("(?:[^A-Za-z%\\xc2-\\xdf\\x80-\\xbf]|(?<=[a-z]{3})s\\b|[\\xe0-\\xff]"
                        "[\\x80-\\xbf]*)+",
                        text, " ");
    return g_intern_string(g_strstrip(words));
}

// The words since the last field's end or number. That number's own unit may change, as may a path.
static const char *label_of(const char *before)
{
    g_autofree char *pathless = pattern_replace("(?<![\\w/])/[^\\s/]+/\\S+", before, "");
    g_autofree char *label =
        pattern_replace("\\A.*(?:[,;|]|\\d\\w*+(?: +[^\\s\\d(\\[,;|]+(?!\\S))?)", pathless, "");
    return intern_words(label);
}

// The words up to the next field or number.
static const char *unit_of(const char *after)
{
    g_autofree char *unit = pattern_capture("\\A(\\s*[(\\[]?(?:(?! /\\S+/)[^\\d,;|(\\[])*)", after);
    return intern_words(unit);
}

// The ways in which a number goes on outside the group. They are matched against its line, with
// \x01 before the group and \x02 after it.
static const struct {
    const char *pattern;
    gboolean unless_spelled_out; // a separator that the metric's own pattern matches is meant
    gboolean is_before;
} continuations[] = {
    {"\\d\\x01", FALSE, TRUE},
    {"(?:\\d[.,'_]|\\d[eE]|\\d[eE][-+]|(?<!\\w)-|(?<![\\w.])\\.)\\x01", TRUE, TRUE},
    {"\\d(?! )" THOUSANDS "\\x01\\d{3}(?!\\d)", TRUE, TRUE},
    {"(?:\\A|[:=]) *\\d{1,3}(?: \\d{3})* \\x01\\d{3}(?!\\d)|\\d \\x010\\d\\d(?!\\d)", TRUE, TRUE},
    {"[1-9]0*:(?:00:)?\\x01\\d\\d(?!\\d)", TRUE, TRUE},                        // 1:20.00
    {"[1-9]0* ?(?:h ?0+ ?)?(?:m|min|minutes?) ?\\x01.*\\x02 ?s", FALSE, TRUE}, // 1m20.00s
    {"\\x02\\d", FALSE, FALSE},
    {"\\x02[eE][-+]?\\d|\\x01[^.]*\\x02[.,'_]\\d", TRUE, FALSE},
    {"\\x01(?:\\d{1,3}\\x02" THOUSANDS "\\d{3}|\\d+\\x02:\\d\\d)(?!\\d)", TRUE, FALSE},
    {"\\x02 ?(?:(?:m|min|minutes?) ?[\\d.,]+ ?s|h ?\\d+ ?m)", FALSE, FALSE},
};

// "([0-9.]+) MB/s" finds 234.5 in "1,234.5 MB/s".
static gboolean is_fragment(char *const *excerpt, const Match *match)
{
    g_autofree char *line =
        g_strconcat(excerpt[BEFORE], "\1", excerpt[NUMBER], "\2", excerpt[AFTER], NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(continuations); i++) {
        const gboolean is_spelled_out = continuations[i].is_before
                                            ? match->whole_start < match->start
                                            : match->end < match->whole_end;
        if (!(continuations[i].unless_spelled_out && is_spelled_out) &&
            pattern_matches(continuations[i].pattern, line))
            return TRUE;
    }
    return FALSE;
}

// The unit less any prefix of scale: "B s" for both "MB s" and "GiB s".
static const char *unit_unscaled(const char *unit)
{
    return word_intern(pattern_replace("\\A(?:[kKMGT]i? ?|[mun]|\u00b5|\u03bc)", unit, ""));
}

// The next line, if it gives the same figure on another scale, which the pattern then missed.
static char *find_rescaled(char *const *excerpt, const FigureForm *form)
{
    g_autofree char *line = pattern_capture("\\A[\\s\\x08]*([^\\r\\n\\x08]*)", excerpt[LATER]);
    matches_for_each (number, "\\d[\\d.,]*(?=(.*))", line) {
        g_autofree char *before =
            g_strndup(line, strlen(line) - strlen(number[0]) - strlen(number[1]));
        const char *unit = unit_of(number[1]);
        if (unit != form->unit && *unit_unscaled(unit) &&
            unit_unscaled(unit) == unit_unscaled(form->unit) && label_of(before) == form->label)
            return g_steal_pointer(&line);
    }
    return NULL;
}

// The states of one progress line count once. 0 if the last few lines only repeat a measurement,
// since then any of them will do.
static guint count_lines(GBytes *output, const GArray *matches, const PrintedFigure *figure)
{
    enum { REPEATS = 3 };
    const double most_change = 0.2;
    const char *text = g_bytes_get_data(output, NULL);
    guint count = 1, alike = 1;
    for (guint i = matches->len - 1; i > 0 && matches->len - i < MOST_LINES_COUNTED; i--) {
        const Match *match = &g_array_index(matches, Match, i - 1);
        if (match[1].start < match->end ||
            !memchr(text + match->end, '\n', (gsize)(match[1].start - match->end)))
            continue;
        g_auto(GStrv) excerpt = excerpt_of(output, match);
        if (label_of(excerpt[BEFORE]) != figure->form.label)
            continue;
        const double value = read_number(excerpt[NUMBER], &(PrintedFigure){0});
        count++;
        alike += fabs(value / figure->value - 1) < most_change;
        if (count == REPEATS && alike == REPEATS)
            return 0;
    }
    return count;
}

static char *read_last_match(GBytes *output, const GArray *matches, PrintedFigure *figure)
{
    const Match *match = &g_array_index(matches, Match, matches->len - 1);
    g_auto(GStrv) excerpt = excerpt_of(output, match);
    const char *name = figure->metric.name;
    const glong extra = MAX(g_utf8_strlen(excerpt[BEFORE], -1) - CONTEXT_BYTES / 2, 0);
    figure->line = g_strstrip(g_strconcat(g_utf8_offset_to_pointer(excerpt[BEFORE], extra),
                                          excerpt[NUMBER], excerpt[AFTER], NULL));
    const double value = read_number(excerpt[NUMBER], figure);
    if (!isfinite(value)) {
        g_autofree char *start =
            g_utf8_make_valid(excerpt[NUMBER], (gssize)strnlen(excerpt[NUMBER], LONGEST_NUMBER));
        return g_strdup_printf("the pattern of '%s' takes \"%s\", which is no number", name, start);
    }
    if (is_fragment(excerpt, match))
        return g_strdup_printf("the pattern of '%s' takes \"%s\", which is only a part of the "
                               "number in \"%s\"; let its group take the whole, as ([-0-9.,e+]+) "
                               "does, or print a plain number",
                               name, excerpt[NUMBER], figure->line);
    if (value <= 0)
        return g_strdup_printf("it printed %s for '%s', and only figures above 0 have a ratio%s",
                               g_strstrip(excerpt[NUMBER]), name,
                               value == 0 ? "; give it more work, or print more digits" : "");
    figure->form.label = label_of(excerpt[BEFORE]);
    figure->form.unit = unit_of(excerpt[AFTER]);
    figure->form.is_overwritten =
        pattern_matches("\\A[\\r\\x08][^\\n]*[A-Za-z0-9]", excerpt[LATER]);
    g_autofree char *rescaled = find_rescaled(excerpt, &figure->form);
    if (rescaled)
        return g_strdup_printf("the pattern of '%s' matches \"%s\", but not the later \"%s\", "
                               "which has another unit; print the figure in one unit",
                               name, figure->line, rescaled);
    figure->value = value;
    figure->form.lines = count_lines(output, matches, figure);
    return NULL;
}

PrintedFigure printed_figure_read(const PrintedMetric *metric, GBytes *const *outputs)
{
    PrintedFigure figure = {.metric = *metric, .value = NAN};
    g_autoptr(GError) error = NULL;
    for (; outputs[figure.form.output] && !error; figure.form.output++) {
        GBytes *output = outputs[figure.form.output];
        g_autoptr(GArray) matches = find_matches(metric->pattern, output, &error);
        if (matches->len > 0 && !error) {
            figure.problem = read_last_match(output, matches, &figure);
            return figure;
        }
    }
    figure.problem = g_strdup_printf("the pattern of '%s' (%s) %s", metric->name, metric->pattern,
                                     error ? "takes too many steps to match"
                                           : "matches nothing that it printed");
    return figure;
}

// Whether 1,234 or 1.234 would be nearer to the other figure if its mark were read the other way.
static gboolean is_in_doubt(const PrintedFigure *figure, const PrintedFigure *other)
{
    const double otherwise = figure->value * (figure->form.decimal_mark ? 1e3 : 1e-3);
    return figure->form.is_ambiguous && !other->form.decimal_mark && !other->form.group_mark &&
           fabs(log(otherwise / other->value)) < fabs(log(figure->value / other->value));
}

static gboolean marks_conflict(const PrintedFigure *figure, const PrintedFigure *other)
{
    const char mark = figure->form.decimal_mark;
    return is_in_doubt(figure, other) || (mark && mark == other->form.group_mark) ||
           (mark && other->form.decimal_mark && mark != other->form.decimal_mark);
}

char *printed_figure_mismatch(const PrintedFigure *model, const PrintedFigure *figure)
{
    const FigureForm *right = &model->form, *own = &figure->form;
    const char *cause = NULL;
    if (own->unit != right->unit)
        cause = "its unit differs; print the figure in one unit";
    else if (own->label != right->label || own->output != right->output)
        cause = "the text before it differs, so its unit has changed or its own line is missing";
    else if (marks_conflict(figure, model) || marks_conflict(model, figure))
        cause =
            "a dot or comma in it may mark either thousands or decimals; print it with LC_ALL=C";
    else if (own->is_overwritten != right->is_overwritten)
        cause = "only one of them is the final state of its progress line";
    else if (right->lines && own->lines && own->lines != right->lines)
        cause = "the number of such lines differs, so the last may be missing; make the pattern "
                "match only the line that you mean";
    return cause ? g_strdup_printf("it printed \"%s\" for '%s', where the first run printed "
                                   "\"%s\": %s",
                                   figure->line, figure->metric.name, model->line, cause)
                 : NULL;
}
