#include "matrix/experiment/source_text.h"

#include <sys/stat.h>

#include "matrix/error.h"
#include "matrix/pattern.h"

#include <string.h>

enum {
    MAX_INCLUDE_DEPTH = 10,
    MAX_NESTING = 32,
    MAX_MEGABYTES = 4,
    MAX_BYTES = MAX_MEGABYTES << 20
};
#define NOT_CLOSED "the string that opens here is not closed"

typedef struct {
    SourceText *source;
    const char *path;
    const char *at;
    guint line;
    guint depth;
    GString *brackets; // those still open, shared with the including file
    GArray *bracket_lines;
    char previous;         // the last token: its punctuation, '"', or 'w' for a word or number
    gsize comma_offset;    // of the last comma in the output
    guint long_quote_line; // where the first string that spans lines opens

} Scanner;

static gboolean scan_file(const Scanner *parent, const char *path, GError **error);

G_GNUC_PRINTF(4, 5)
static gboolean refuse(const Scanner *scanner, guint line, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail_input(error, "%s:%u: %s", scanner->path, line, cause);
}

// Moves one byte on. A newline is always kept, so that lines stay where they were.
static void advance(Scanner *scanner, gboolean keep)
{
    const char c = *scanner->at++;
    if (keep || c == '\n')
        g_string_append_c(scanner->source->text, c);
    if (c == '\n')
        g_ptr_array_add(scanner->source->origins,
                        g_strdup_printf("%s:%u", scanner->path, scanner->line++));
}

static gboolean in_list(const Scanner *scanner)
{
    return scanner->brackets->len && scanner->brackets->str[scanner->brackets->len - 1] != '{';
}

static gboolean lacks_comma(const Scanner *scanner)
{
    return in_list(scanner) && scanner->previous && strchr("\"w}])", scanner->previous);
}

static gboolean skip_block_comment(Scanner *scanner, GError **error)
{
    const char *end = strstr(scanner->at + 2, "*/");
    if (!end)
        return refuse(scanner, scanner->line, error, "the comment that opens here is not closed");
    while (scanner->at < end + 2)
        advance(scanner, FALSE);
    g_string_append_c(scanner->source->text, ' ');
    return TRUE;
}

static gboolean scan_string(Scanner *scanner, GError **error)
{
    const guint first_line = scanner->line;
    const char *start = scanner->at;
    if (lacks_comma(scanner))
        return refuse(scanner, first_line, error, "missing comma before this string");
    do {
        if (scanner->at[0] == '\\' && scanner->at[1])
            advance(scanner, TRUE);
        advance(scanner, TRUE);
    } while (*scanner->at && *scanner->at != '"');

    // A quote left open turns the rest inside out: the string runs on to the next one's opening.
    if (scanner->line != first_line && !scanner->long_quote_line)
        scanner->long_quote_line = first_line;
    if (!*scanner->at)
        return refuse(scanner, scanner->long_quote_line, error, NOT_CLOSED);
    if (scanner->line != first_line && !strchr(" \t\n,;])}", scanner->at[1]))
        return refuse(scanner, first_line, error, NOT_CLOSED);
    if (!g_utf8_validate(start, scanner->at - start, NULL))
        return refuse(scanner, first_line, error, "this text is not UTF-8; save the file as UTF-8");
    advance(scanner, TRUE);
    scanner->previous = '"';
    return TRUE;
}

static gboolean check_value(const Scanner *scanner, const char *word, GError **error)
{
    char *end = NULL;
    const double number = g_ascii_strtod(word, &end);
    if (end != word && (!*end || strcmp(end, "L") == 0)) {
        if (!strpbrk(word, ".eE") && ABS(number) > G_MAXINT32)
            return refuse(scanner, scanner->line, error, "the number %s is too large", word);
        return TRUE;
    }
    if (g_ascii_strcasecmp(word, "true") == 0 || g_ascii_strcasecmp(word, "false") == 0)
        return TRUE;
    if (end != word)
        return refuse(scanner, scanner->line, error,
                      "%s is not a number; leave out the unit, or put text in double quotes", word);
    return refuse(scanner, scanner->line, error, "text needs double quotes: \"%s\"", word);
}

static gboolean scan_word(Scanner *scanner, GError **error)
{
    const gsize length = strspn(scanner->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-+_.*%");
    g_autofree char *word = g_strndup(scanner->at, length);
    if (lacks_comma(scanner))
        return refuse(scanner, scanner->line, error, "missing comma or '%c' before %s",
                      g_str_has_suffix(scanner->brackets->str, "[") ? ']' : ')', word);
    if (in_list(scanner) || scanner->previous == '=' || scanner->previous == ':') {
        if (!check_value(scanner, word, error))
            return FALSE;
    } else if (g_ascii_isdigit(*word) && scanner->previous == ',') {
        return refuse(scanner, scanner->line, error, "a decimal comma; write numbers with a dot");
    } else if (strpbrk(word, "+.%") || !g_ascii_isalpha(*word)) {
        return refuse(scanner, scanner->line, error,
                      "'%s' cannot be a key: start with a letter, then use letters, digits, "
                      "'-' and '_'",
                      word);
    }
    for (gsize i = 0; i < length; i++)
        advance(scanner, TRUE);
    scanner->previous = 'w';
    return TRUE;
}

static gboolean scan_punctuation(Scanner *scanner, GError **error)
{
    const char c = *scanner->at;
    GString *open = scanner->brackets;
    if (strchr("[({", c)) {
        if (lacks_comma(scanner))
            return refuse(scanner, scanner->line, error, "missing comma before '%c'", c);
        if (c == '{' && g_str_has_suffix(open->str, "["))
            return refuse(scanner, scanner->line, error, "a list of groups takes ( ), not [ ]");
        if (open->len == MAX_NESTING)
            return refuse(scanner, scanner->line, error, "brackets nest more than %d deep",
                          MAX_NESTING);
        g_string_append_c(open, c);
        g_array_append_val(scanner->bracket_lines, scanner->line);
    } else if (strchr("])}", c) && open->len) {
        if (scanner->previous == ',' && in_list(scanner))
            scanner->source->text->str[scanner->comma_offset] = ' ';
        g_string_truncate(open, open->len - 1);
        g_array_set_size(scanner->bracket_lines, (guint)open->len);
    } else if (c == ',') {
        scanner->comma_offset = scanner->source->text->len;
    } else if (c == ';' && in_list(scanner)) {
        return refuse(scanner, scanner->line, error,
                      "';' inside a list: separate items with commas, and close the '%c' first",
                      open->str[open->len - 1]);
    }
    advance(scanner, TRUE);
    scanner->previous = c;
    return TRUE;
}

// NOLINTNEXTLINE(misc-no-recursion): includes nest, to a bounded depth.
static gboolean scan_include(Scanner *scanner, GError **error)
{
    const char *name = scanner->at + strlen("@include");
    name += strspn(name, " \t");
    const gsize length = *name == '"' ? strcspn(name + 1, "\"\n") : 0;
    if (!length || name[length + 1] != '"')
        return refuse(scanner, scanner->line, error, "@include needs a file name in double quotes");
    if (scanner->depth >= MAX_INCLUDE_DEPTH)
        return refuse(scanner, scanner->line, error, "@include goes round in a circle");

    g_autofree char *relative = g_strndup(name + 1, length);
    g_autofree char *folder = g_path_get_dirname(scanner->path);
    g_autofree char *path = g_path_is_absolute(relative) || strcmp(folder, ".") == 0
                                ? g_strdup(relative)
                                : g_build_filename(folder, relative, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return refuse(scanner, scanner->line, error, "cannot include '%s': %s", path,
                      g_file_test(path, G_FILE_TEST_IS_DIR) ? "it is a folder" : "no such file");
    scanner->at = name + length + 2;
    scanner->previous = '\0';
    return scan_file(scanner, path, error);
}

static gboolean refuse_character(const Scanner *scanner, GError **error)
{
    const gunichar c = g_utf8_get_char_validated(scanner->at, -1);
    if (c == '\'' || (c >= 0x2018 && c <= 0x201f))
        return refuse(scanner, scanner->line, error, "a %s quote; strings take plain \" quotes",
                      c == '\'' ? "single" : "curly");
    if (c == 0xa0 || c == 0x202f)
        return refuse(scanner, scanner->line, error, "a no-break space; type a plain space");
    if (!g_unichar_validate(c))
        return refuse(scanner, scanner->line, error, "this is not UTF-8; save the file as UTF-8");
    if (!g_unichar_isgraph(c))
        return refuse(scanner, scanner->line, error, "an invisible character, U+%04X", c);
    return refuse(scanner, scanner->line, error, "'%.*s' cannot stand outside double quotes",
                  (int)(g_utf8_next_char(scanner->at) - scanner->at), scanner->at);
}

// NOLINTNEXTLINE(misc-no-recursion)
static gboolean scan_token(Scanner *scanner, GError **error)
{
    const char c = *scanner->at;
    if (g_ascii_isspace(c)) {
        advance(scanner, TRUE);
        return TRUE;
    }
    if (c == '#' || g_str_has_prefix(scanner->at, "//")) {
        scanner->at += strcspn(scanner->at, "\n");
        return TRUE;
    }
    if (g_str_has_prefix(scanner->at, "/*"))
        return skip_block_comment(scanner, error);
    if (g_str_has_prefix(scanner->at, "@include"))
        return scan_include(scanner, error);
    if (c == '"')
        return scan_string(scanner, error);
    if (g_ascii_isalnum(c) || strchr("-+_.*", c))
        return scan_word(scanner, error);
    if (!strchr("[](){},;=:", c))
        return refuse_character(scanner, error);

    return scan_punctuation(scanner, error);
}

// Includes count each time, or a few small files could add up to any size.
static GString *read_lines(SourceText *source, const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_autoptr(GError) cause = NULL;
    struct stat status;
    const gboolean exists = stat(path, &status) == 0;
    source->bytes_read += exists ? (gsize)status.st_size : 0;
    if (source->bytes_read > MAX_BYTES) {
        fail_input(error, "%s: an experiment, with all that it includes, may have up to %d MB",
                   path, MAX_MEGABYTES);
        return NULL;
    }
    if (!g_file_get_contents(path, &bytes, &size, &cause)) {
        fail_input(error, "%s", cause->message);
        return NULL;
    }
    if (strlen(bytes) != size) {
        fail_input(error, "%s:1: the file is UTF-16 or binary; save it as UTF-8", path);
        return NULL;
    }
    g_autofree char *plain =
        pattern_replace("\r\n?", bytes + (g_str_has_prefix(bytes, "\ufeff") ? 3 : 0), "\n");
    GString *text = g_string_new(plain);
    return g_string_append_c(text, '\n');
}

// NOLINTNEXTLINE(misc-no-recursion)
static gboolean scan_file(const Scanner *parent, const char *path, GError **error)
{
    g_autoptr(GString) text = read_lines(parent->source, path, error);
    if (!text)
        return FALSE;
    const gsize open_before = parent->brackets->len;
    Scanner scanner = {.source = parent->source,
                       .path = path,
                       .at = text->str,
                       .line = 1,
                       .depth = parent->depth + 1,
                       .brackets = parent->brackets,
                       .bracket_lines = parent->bracket_lines};
    while (*scanner.at)
        if (!scan_token(&scanner, error))
            return FALSE;
    const gsize open = scanner.brackets->len;
    if (open > open_before)
        return refuse(&scanner, g_array_index(scanner.bracket_lines, guint, open - 1), error,
                      "the '%c' that opens here is not closed", scanner.brackets->str[open - 1]);
    return TRUE;
}

SourceText *source_text_read(const char *path, GError **error)
{
    g_autoptr(SourceText) source = g_new0(SourceText, 1);
    source->text = g_string_new(NULL);
    source->origins = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) brackets = g_string_new(NULL);
    g_autoptr(GArray) bracket_lines = g_array_new(FALSE, FALSE, sizeof(guint));
    const Scanner top = {.source = source, .brackets = brackets, .bracket_lines = bracket_lines};
    return scan_file(&top, path, error) ? g_steal_pointer(&source) : NULL;
}

const char *source_text_origin(const SourceText *source, guint line)
{
    return source->origins->pdata[CLAMP(line, 1, source->origins->len) - 1];
}

void source_text_free(SourceText *source)
{
    g_string_free(source->text, TRUE);
    g_ptr_array_unref(source->origins);
    g_free(source);
}
