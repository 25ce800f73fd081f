#include "runners/measure/output.h"
#include "matrix/error.h"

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

static char *excerpt(Text line, gsize column)
{
    const gsize length = (gsize)(line.end - line.at);
    const gsize start = MIN(column < SHOWN_BYTES ? 0 : column - SHOWN_BEFORE, length);
    g_autofree char *valid =
        g_utf8_make_valid(line.at + start, (gssize)MIN(length - start, SHOWN_BYTES));
    GString *shown = g_string_new(start ? "\"..." : "\"");
    for (const char *c = valid; *c; c++)
        g_string_append_printf(shown, g_ascii_iscntrl(*c) ? "\\x%02x" : "%c", *c);
    g_string_append(shown, length - start > SHOWN_BYTES ? "...\"" : "\"");
    return g_string_free(shown, FALSE);
}

char *output_difference(GBytes *model_bytes, GBytes *actual_bytes, OutputRule rule)
{
    if (g_bytes_equal(model_bytes, actual_bytes))
        return NULL;
    Text model = text_of(model_bytes, rule.typed), actual = text_of(actual_bytes, rule.typed);
    guint number = 1;
    for (; model.at && actual.at; number++) {
        const Text expected = take_line(&model, rule.typed), got = take_line(&actual, rule.typed);
        gsize column = 0;
        while (expected.at + column < expected.end && got.at + column < got.end &&
               expected.at[column] == got.at[column])
            column++;
        if ((expected.at + column == expected.end && got.at + column == got.end) ||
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
