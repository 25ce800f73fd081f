#include "runners/measure/output.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/text/printed.h"
#include "matrix/variables.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_BYTES = 60, SHOWN_BEFORE = 20, LONGEST_NUMBER = 64, MOST_HELD_BYTES = 30 << 20 };

typedef struct {
    const char *at, *end;
} Text;

static Text text_of(GBytes *bytes, gboolean typed)
{
    gsize size = 0;
    const char *start = g_bytes_get_data(bytes, &size);
    Text text = {start ? start : "", NULL};
    text.end = text.at + size;
    if (typed && size >= 3 && memcmp(text.at, "\ufeff", 3) == 0)
        text.at += 3;
    while (typed && text.end > text.at && (text.end[-1] == '\n' || text.end[-1] == '\r'))
        text.end--;
    return text;
}

// After the last line `rest->at` is NULL. What follows a final newline is an empty line.
static Text take_line(Text *rest, gboolean typed)
{
    const char *newline = memchr(rest->at, '\n', (gsize)(rest->end - rest->at));
    Text line = {rest->at, newline ? newline : rest->end};
    if (typed && line.end > line.at && line.end[-1] == '\r')
        line.end--;
    rest->at = newline ? newline + 1 : NULL;
    return line;
}

// Digits inside a word, as in a hex checksum, are not a number. A unit may follow a fraction.
static gboolean take_number(Text *text, const char *line_start, double *number)
{
    if (!strchr("+-.0123456789", *text->at) ||
        (text->at > line_start && (g_ascii_isalnum(text->at[-1]) || text->at[-1] == '_')))
        return FALSE;
    char copy[LONGEST_NUMBER] = {0};
    memcpy(copy, text->at, MIN(sizeof copy - 1, (gsize)(text->end - text->at)));
    copy[strspn(copy, "+-.0123456789eE")] = '\0';
    char *end = NULL;
    *number = g_ascii_strtod(copy, &end);
    const char *after = text->at + (end - copy);
    if (end == copy || !isfinite(*number) ||
        (after < text->end && g_ascii_isalnum(*after) && !memchr(copy, '.', (gsize)(end - copy))))
        return FALSE;
    text->at = after;
    return TRUE;
}

static void skip_blanks(Text *text)
{
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\t'))
        text->at++;
}

static gboolean lines_are_close(Text model, Text actual, double tolerance)
{
    const char *model_start = model.at, *actual_start = actual.at;
    for (;;) {
        skip_blanks(&model);
        skip_blanks(&actual);
        if (model.at == model.end || actual.at == actual.end)
            return model.at == model.end && actual.at == actual.end;
        double a = 0, b = 0;
        const gboolean is_number = take_number(&model, model_start, &a);
        if (is_number != take_number(&actual, actual_start, &b))
            return FALSE;
        if (is_number ? fabs(a - b) > tolerance * fmax(fabs(a), fabs(b))
                      : *model.at++ != *actual.at++)
            return FALSE;
    }
}

static gsize common_start(Text a, Text b)
{
    gsize length = 0;
    while (a.at + length < a.end && b.at + length < b.end && a.at[length] == b.at[length])
        length++;
    return length;
}

static gboolean is_equal(Text a, Text b)
{
    return a.end - a.at == b.end - b.at && memcmp(a.at, b.at, (gsize)(a.end - a.at)) == 0;
}

static char *masked_copy(const char *at, gsize length)
{
    g_autofree char *valid = g_utf8_make_valid(at, (gssize)length);
    return variables_mask(valid, NULL);
}

// The part of `line` around `raw_column`, in quotes. It is masked before it is cut.
static char *excerpt(Text line, gsize raw_column)
{
    const gsize raw_length = (gsize)(line.end - line.at);
    g_autofree char *masked = masked_copy(line.at, raw_length);
    g_autofree char *before = masked_copy(line.at, MIN(raw_column, raw_length));
    const gsize length = strlen(masked), column = MIN(strlen(before), length);
    const gsize start = column < SHOWN_BYTES ? 0 : column - SHOWN_BEFORE;
    g_autofree char *valid =
        g_utf8_make_valid(masked + start, (gssize)MIN(length - start, SHOWN_BYTES));
    GString *shown = g_string_new(start ? "\"..." : "\"");
    for (const char *c = valid; *c; c++)
        g_string_append_printf(shown, g_ascii_iscntrl(*c) ? "\\x%02x" : "%c", *c);
    g_string_append(shown, length - start > SHOWN_BYTES ? "...\"" : "\"");
    return g_string_free(shown, FALSE);
}

// Text in any encoding has no NUL, and few other control characters.
gboolean output_is_binary(GBytes *output)
{
    enum { BYTES_LOOKED_AT = 8000, TEXT_PER_CONTROL = 32 };
    const Text text = text_of(output, FALSE);
    const gsize size = MIN((gsize)(text.end - text.at), (gsize)BYTES_LOOKED_AT);
    gsize controls = 0;
    for (const char *c = text.at; c < text.at + size; c++)
        controls += g_ascii_iscntrl(*c) && !strchr("\a\b\t\n\v\f\r\033", *c);
    return memchr(text.at, 0, size) || controls * TEXT_PER_CONTROL > size;
}

gboolean output_is_blank(GBytes *output)
{
    Text text = text_of(output, FALSE);
    while (text.at < text.end && g_ascii_isspace(*text.at))
        text.at++;
    return text.at == text.end;
}

static char *binary_difference(Text model, Text actual)
{
    const gsize expected = (gsize)(model.end - model.at), size = (gsize)(actual.end - actual.at);
    const gsize at = common_start(model, actual);
    if (at >= MOST_HELD_BYTES)
        return g_strdup_printf("the binary output differs after its first %d MB",
                               MOST_HELD_BYTES >> 20);
    if (at == MIN(size, expected))
        return g_strdup_printf("the binary output has %zu bytes, expected %zu", size, expected);
    return g_strdup_printf("byte %zu of the binary output is 0x%02x, expected 0x%02x", at + 1,
                           (guchar)actual.at[at], (guchar)model.at[at]);
}

static char *text_difference(GBytes *model_bytes, GBytes *actual_bytes, OutputRule rule)
{
    Text model = text_of(model_bytes, rule.typed), actual = text_of(actual_bytes, rule.typed);
    guint number = 1;
    for (; model.at && actual.at; number++) {
        const Text expected = take_line(&model, rule.typed), got = take_line(&actual, rule.typed);
        const gsize column = common_start(expected, got);
        if (is_equal(expected, got) ||
            (rule.tolerance > 0 && lines_are_close(expected, got, rule.tolerance)))
            continue;
        g_autofree char *wanted = excerpt(expected, column);
        g_autofree char *found = excerpt(got, column);
        if (!actual.at && got.at == got.end)
            return g_strdup_printf("the output ends at line %u, which should be %s", number,
                                   wanted);
        return g_strdup_printf("line %u is %s, expected %s", number, found,
                               !model.at && expected.at == expected.end ? "no more output"
                                                                        : wanted);
    }
    if (!model.at && !actual.at)
        return NULL;
    const gboolean ends_early = model.at != NULL;
    g_autofree char *next = excerpt(take_line(ends_early ? &model : &actual, rule.typed), 0);
    return ends_early
               ? g_strdup_printf("the output ends before line %u, which should be %s", number, next)
               : g_strdup_printf("line %u is %s, expected no more output", number, next);
}

char *output_difference(GBytes *model, GBytes *actual, OutputRule rule)
{
    char *difference = g_bytes_equal(model, actual) ? NULL : text_difference(model, actual, rule);
    if (!difference || !output_is_binary(model))
        return difference;
    g_free(difference);
    return binary_difference(text_of(model, FALSE), text_of(actual, FALSE));
}

static GBytes *blank_out(GBytes *bytes, const char *path)
{
    const Text text = text_of(bytes, FALSE);
    const gsize length = strlen(path);
    if (!memmem(text.at, (gsize)(text.end - text.at), path, length))
        return bytes;
    GString *blanked = g_string_new(NULL);
    const char *at = text.at;
    for (const char *found; (found = memmem(at, (gsize)(text.end - at), path, length));
         at = found + length)
        g_string_append(g_string_append_len(blanked, at, found - at), "{path}");
    g_string_append_len(blanked, at, text.end - at);
    g_bytes_unref(bytes);
    return g_string_free_to_bytes(blanked);
}

// What does not fit in memory is still compared, as one last line.
static char *summarise_rest(FILE *stream)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    guchar block[BUFSIZ];
    gsize total = 0;
    for (gsize size; (size = fread(block, 1, sizeof block, stream)); total += size)
        g_checksum_update(sum, block, (gssize)size);
    return total ? g_strdup_printf("\n(%zu more bytes, with the MD5 x%.16s)", total,
                                   g_checksum_get_string(sum))
                 : g_strdup("");
}

GBytes *output_read(const char *file, const char *const *paths, GError **error)
{
    FILE *stream = fopen(file, "re");
    if (!stream && !fail_errno(error, "cannot read %s", file))
        return NULL;
    GString *content = g_string_new(NULL);
    char block[BUFSIZ];
    for (gsize size;
         content->len < MOST_HELD_BYTES && (size = fread(block, 1, sizeof block, stream));)
        g_string_append_len(content, block, (gssize)size);
    g_autofree char *rest = summarise_rest(stream);
    (void)fclose(stream);
    GBytes *bytes = g_string_free_to_bytes(g_string_append(content, rest));
    for (; *paths; paths++)
        bytes = blank_out(bytes, *paths);
    return bytes;
}

#define REPETITIONS                                                                                \
    "(?<![a-z])(?:iterations?|iters|repetitions|reps|runs|rounds|loops|passes)(?![a-z])"

// Lines that may be equal in any number of one build's runs, and still differ in an honest other
// build's: a time is rounded, a count is calibrated, and a build describes itself.
static const char incidental[] =
    // A number with a unit of time, a rate, or a time of day.
    "(?i)(?<![\\w.])\\d[\\d.,]*+ "
    "*+(?:(?:[mun]|\u00b5|\u03bc)?s(?:ecs?)?|(?:milli|micro|nano)?seconds?|"
    "min(?:ute)?s?(?! *[:=\\d])|m\\d[\\d.]*s|ticks|cycles|[kmg]hz|[kmg]?flops|mips|fps|"
    "[a-z]* ?(?:/|per )(?:[mun]?s|sec|second|op|iter))\\b|\\b\\d\\d?:\\d\\d:\\d\\d\\b|"
    // A number that is called a time, a speed or the memory used.
    "(?<![a-z])(?:time|elapsed|took|duration|seconds|secs?|ticks|cycles|speed|speedup|throughput|"
    "latency|[kmg]?flops|mips|rss|per second)(?![a-z])[^\\d\\r\\n]{0,24}\\d|"
    // A count of repetitions, as the line's only number.
    "^(?=[^\\d\\r\\n]*+[\\d,]++[^\\d\\r\\n]*+$)[^\\r\\n]*?" REPETITIONS "|"
    "\\b(?:compiler|compiled|built|cflags|gcc|clang|llvm)\\b|(?<!\\S)-(?-i:O[0-3sz]|Ofast)\\b";

// A carriage return ends a line too. Empty lines are passed over; FALSE at the end.
static gboolean next_line(Text *rest, Text *line)
{
    while (rest->at < rest->end && (*rest->at == '\n' || *rest->at == '\r'))
        rest->at++;
    line->at = rest->at;
    while (rest->at < rest->end && *rest->at != '\n' && *rest->at != '\r')
        rest->at++;
    line->end = rest->at;
    return line->at < line->end;
}

static void append_line(GString *lines, Text line)
{
    g_string_append_c(g_string_append_len(lines, line.at, line.end - line.at), '\n');
}

// A rule or a bar has neither.
static gboolean has_letter_or_digit(Text line)
{
    while (line.at < line.end && !g_ascii_isalnum(*line.at))
        line.at++;
    return line.at < line.end;
}

// Makes blank, in `copy`, each line of `text` that has a part of a match.
static void blank_matching_lines(const char *pattern, Text text, char *copy)
{
    g_autoptr(GRegex) regex = printed_pattern_compile(pattern);
    const int size = (int)(text.end - text.at);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(regex, text.at, size, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        while (start > 0 && copy[start - 1] != '\n' && copy[start - 1] != '\r')
            start--;
        while (end > 0 && end < size && copy[end - 1] != '\n' && copy[end] != '\n' &&
               copy[end] != '\r')
            end++;
        memset(copy + start, '\n', (gsize)MAX(end - start, 0));
    }
}

SteadyLines steady_lines_new(GBytes *output, const char *const *patterns)
{
    g_autoptr(GBytes) shortened = printed_output_shorten(output);
    Text searched = text_of(shortened, FALSE);
    const char *start = searched.at;
    g_autofree char *copy = g_memdup2(start, (gsize)(searched.end - start));
    blank_matching_lines(incidental, searched, copy);
    for (; *patterns; patterns++)
        blank_matching_lines(*patterns, searched, copy);
    GString *lines = g_string_new(NULL);
    Text previous = {start, start}, same;
    // Where a very long output is cut depends on the width of its timings.
    const Text whole = text_of(output, FALSE);
    for (Text rest = whole, line; next_line(&rest, &line) && next_line(&searched, &same) &&
                                  line.end - whole.at < MOST_HELD_BYTES - MOST_HELD_BYTES / 8;) {
        // How often a line is repeated may depend on the speed.
        if (copy[same.at - start] == '\n' || !has_letter_or_digit(line) || is_equal(line, previous))
            continue;
        append_line(lines, line);
        previous = line;
    }
    return (SteadyLines){g_string_free_to_bytes(lines), FALSE};
}

// FNV-1a.
static gpointer key_of(Text line)
{
    guint64 hash = 0xcbf29ce484222325;
    for (; line.at < line.end; line.at++)
        hash = (hash ^ (guchar)*line.at) * 0x100000001b3;
    return GSIZE_TO_POINTER(hash);
}

// From each steady line's key to how many more of it the output has. Repeats in a row count once.
static GHashTable *count_surplus(const SteadyLines *steady, GBytes *output)
{
    GHashTable *surplus = g_hash_table_new(NULL, NULL);
    for (int step = -1; step <= 1; step += 2) {
        gpointer previous = NULL;
        for (Text rest = text_of(step < 0 ? steady->lines : output, FALSE), line;
             next_line(&rest, &line);) {
            gpointer key = key_of(line), count = NULL;
            const gboolean is_known = g_hash_table_lookup_extended(surplus, key, NULL, &count);
            if (key == previous || (step > 0 && !is_known))
                continue;
            g_hash_table_insert(surplus, key, GINT_TO_POINTER(GPOINTER_TO_INT(count) + step));
            previous = key;
        }
    }
    return surplus;
}

// Whether `rest` has the wanted line only with another count of repetitions, which explains
// whatever else differs in it.
static gboolean has_other_count(Text wanted, Text rest)
{
    g_autofree char *start = g_strndup(wanted.at, MIN((gsize)(wanted.end - wanted.at), BUFSIZ));
    g_auto(GStrv) parts = pattern_first("(?i)\\A(?|(.*?)(?<![\\w.,])([\\d,]+ *)" REPETITIONS
                                        "(?!=)|(.*?" REPETITIONS "[ :=]+)([\\d,]+))",
                                        start);
    gboolean found = FALSE;
    for (Text line; parts && next_line(&rest, &line);) {
        const gsize before = strlen(parts[1]), common = common_start(wanted, line);
        if (common < before || line.at + before == line.end)
            continue;
        const char *end = line.at + before;
        while (end < line.end && (g_ascii_isdigit(*end) || *end == ','))
            end++;
        const Text count = {wanted.at + before,
                            wanted.at + before + strspn(parts[2], "0123456789,")};
        if (is_equal(count, (Text){line.at + before, end}))
            return FALSE;
        found |= end > line.at + before;
    }
    return found;
}

// Finds the first steady line that the output does not have in its turn, and the line that it has
// there. FALSE if there is none.
static gboolean find_out_of_turn(const SteadyLines *steady, GBytes *output, double tolerance,
                                 Text *wanted, Text *there)
{
    Text actual = text_of(output, FALSE);
    for (Text rest = text_of(steady->lines, FALSE); next_line(&rest, wanted);) {
        *there = actual;
        gboolean found = FALSE;
        for (Text line; !found && next_line(&actual, &line);)
            found = is_equal(line, *wanted) ||
                    (tolerance > 0 && lines_are_close(*wanted, line, tolerance));
        if (found)
            continue;
        if (!has_other_count(*wanted, *there))
            return TRUE;
        actual = *there;
    }
    return FALSE;
}

void steady_lines_narrow(SteadyLines *steady, GBytes *output)
{
    g_autoptr(GHashTable) surplus = count_surplus(steady, output);
    GString *lines = g_string_new(NULL);
    for (Text rest = text_of(steady->lines, FALSE), line; next_line(&rest, &line);)
        if (!g_hash_table_lookup(surplus, key_of(line)))
            append_line(lines, line);
    g_bytes_unref(steady->lines);
    steady->lines = g_string_free_to_bytes(lines);
    Text wanted, there;
    steady->is_unordered |= find_out_of_turn(steady, output, 0, &wanted, &there);
}

// Names the line of `rest` that starts most like the wanted one, if any does.
static char *describe_missing(Text wanted, Text rest)
{
    Text nearest = {NULL, NULL};
    gsize column = 0;
    for (Text line; next_line(&rest, &line);) {
        const gsize common = common_start(wanted, line);
        if (common > column) {
            column = common;
            nearest = line;
        }
    }
    g_autofree char *expected = excerpt(wanted, column);
    g_autofree char *found = nearest.at ? excerpt(nearest, column) : NULL;
    return found ? g_strdup_printf("a line is %s, expected %s", found, expected)
                 : g_strdup_printf("the line %s is missing or out of order", expected);
}

char *steady_lines_difference(const SteadyLines *steady, GBytes *output, double tolerance)
{
    Text wanted, there;
    if (!find_out_of_turn(steady, output, tolerance, &wanted, &there))
        return NULL;
    if (!steady->is_unordered)
        return describe_missing(wanted, there);
    g_autoptr(GHashTable) surplus = count_surplus(steady, output);
    for (Text rest = text_of(steady->lines, FALSE); next_line(&rest, &wanted);)
        if (GPOINTER_TO_INT(g_hash_table_lookup(surplus, key_of(wanted))) < 0)
            return describe_missing(wanted, (Text){NULL, NULL});
    return NULL;
}
