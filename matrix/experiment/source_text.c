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
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-+_.*%"

// Those still open, from index 1.
typedef struct {
    guint count, lines[MAX_NESTING + 1];
    char marks[MAX_NESTING + 1];
} Brackets;

typedef struct {
    SourceText *source;
    const char *path;
    const char *at;
    guint line, depth;
    Brackets *brackets;
    char previous;         // the first character of the last token
    gsize previous_offset; // of that token in the output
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

// A newline is always kept, so that lines stay where they were.
static void advance(Scanner *scanner, gsize length, gboolean keep)
{
    for (const char *end = scanner->at + length; scanner->at < end; scanner->at++) {
        const char c = *scanner->at;
        g_string_append_c(scanner->source->text, keep || c == '\n' ? c : ' ');
        if (c == '\n')
            g_ptr_array_add(scanner->source->origins,
                            g_strdup_printf("%s:%u", scanner->path, scanner->line++));
    }
}

static gboolean scan_string(Scanner *scanner, GError **error)
{
    const char *end = scanner->at + 1;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    // A quote left open turns the rest inside out: the string runs on to the next one's opening.
    const gboolean spans_lines = memchr(scanner->at, '\n', (gsize)(end - scanner->at)) != NULL;
    if (spans_lines && !scanner->long_quote_line)
        scanner->long_quote_line = scanner->line;
    if (!*end || (spans_lines && !strchr(" \t\n,;])}", end[1])))
        return refuse(scanner, *end ? scanner->line : scanner->long_quote_line, error, NOT_CLOSED);
    if (!g_utf8_validate(scanner->at, end - scanner->at, NULL))
        return refuse(scanner, scanner->line, error,
                      "this text is not UTF-8; save the file as UTF-8");
    advance(scanner, (gsize)(end + 1 - scanner->at), TRUE);
    return TRUE;
}

static gboolean scan_word(Scanner *scanner, GError **error)
{
    g_autofree char *word = g_strndup(scanner->at, strspn(scanner->at, WORD_CHARACTERS));
    char *end = NULL;
    const double number = g_ascii_strtod(word, &end);
    if (end == word && strchr(word, '.') && !g_ascii_isalpha(*word)) // libconfig reads "." as 0
        return refuse(scanner, scanner->line, error, "text needs double quotes: \"%s\"", word);
    const gboolean is_whole = strpbrk(word, "xX") || !strpbrk(word, ".eE");
    if (!g_ascii_isalpha(*word) && is_whole && ABS(number) > G_MAXINT32)
        return refuse(scanner, scanner->line, error, "the number %s is too large", word);
    advance(scanner, strlen(word), TRUE);
    return TRUE;
}

static gboolean scan_punctuation(Scanner *scanner, GError **error)
{
    Brackets *open = scanner->brackets;
    if (strchr("[({", *scanner->at)) {
        if (open->count == MAX_NESTING)
            return refuse(scanner, scanner->line, error, "brackets nest more than %d deep",
                          MAX_NESTING);
        open->marks[++open->count] = *scanner->at;
        open->lines[open->count] = scanner->line;
    } else if (strchr("])}", *scanner->at) && open->count) {
        if (scanner->previous == ',' && open->marks[open->count] != '{')
            scanner->source->text->str[scanner->previous_offset] = ' ';
        open->count--;
    }
    advance(scanner, 1, TRUE);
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
    return refuse(scanner, scanner->line, error, "'%.*s' (U+%04X) cannot stand outside quotes",
                  g_unichar_isgraph(c) ? (int)(g_utf8_next_char(scanner->at) - scanner->at) : 0,
                  scanner->at, c);
}

// Returns how long the space or comment at `text` is; 0 for anything else, and an open comment.
static gsize blank_length(const char *text)
{
    const char *end = g_str_has_prefix(text, "/*") ? strstr(text + 2, "*/") : NULL;
    if (*text == '#' || g_str_has_prefix(text, "//"))
        return strcspn(text, "\n");
    return end ? (gsize)(end + 2 - text) : strspn(text, " \t\n\f");
}

// NOLINTNEXTLINE(misc-no-recursion)
static gboolean scan_token(Scanner *scanner, GError **error)
{
    const char c = *scanner->at, bracket = scanner->brackets->marks[scanner->brackets->count];
    if (g_str_has_prefix(scanner->at, "/*"))
        return refuse(scanner, scanner->line, error, "the comment that opens here is not closed");
    if (g_str_has_prefix(scanner->at, "@include"))
        return scan_include(scanner, error);
    if (!strchr(WORD_CHARACTERS "\"[](){},;=:", c))
        return refuse_character(scanner, error);
    if ((bracket == '[' || bracket == '(') && !strchr("])},;=:", c) &&
        !strchr("[(,;=:", scanner->previous))
        return refuse(scanner, scanner->line, error, "missing comma %s",
                      c == '"' ? "before this string" : "or closing bracket before this");
    const gsize offset = scanner->source->text->len;
    gboolean (*const scan_other)(Scanner *, GError **) =
        strchr(WORD_CHARACTERS, c) ? scan_word : scan_punctuation;
    const gboolean ok = c == '"' ? scan_string(scanner, error) : scan_other(scanner, error);
    scanner->previous = c;
    scanner->previous_offset = offset;
    return ok;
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
    Brackets *open = parent->brackets;
    const guint open_before = open->count;
    Scanner scanner = {parent->source, path, text->str, 1, parent->depth + 1, open, 0, 0, 0};
    while (*scanner.at) {
        const gsize blank = blank_length(scanner.at);
        advance(&scanner, blank, FALSE);
        if (!blank && !scan_token(&scanner, error))
            return FALSE;
    }
    return open->count <= open_before ||
           refuse(&scanner, open->lines[open->count], error,
                  "the '%c' that opens here is not closed", open->marks[open->count]);
}

SourceText *source_text_read(const char *path, GError **error)
{
    g_autoptr(SourceText) source = g_new0(SourceText, 1);
    source->text = g_string_new(NULL);
    source->origins = g_ptr_array_new_with_free_func(g_free);
    const Scanner top = {.source = source, .brackets = &(Brackets){0}};
    return scan_file(&top, path, error) ? g_steal_pointer(&source) : NULL;
}

const char *source_text_origin(const SourceText *source, guint line)
{
    return source->origins->pdata[CLAMP(line, 1, source->origins->len) - 1];
}
