#include "matrix/text/lines.h"

#include <string.h>

// Bounds the work of every pattern. Only the tail of a C++ name is ever this far out.
enum { LONGEST_LINE = 4096 };

static GRegex *compiled(const char *pattern)
{
    static GMutex mutex;
    static GHashTable *regexes;
    g_mutex_lock(&mutex);
    if (!regexes)
        regexes = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(regexes, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, 0, 0, NULL);
        g_hash_table_insert(regexes, (gpointer)pattern, regex);
    }
    g_mutex_unlock(&mutex);
    return regex;
}

char **line_match(const char *line, const char *pattern)
{
    const GRegex *regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, line, 0, &match))
        return NULL;
    const int count = g_regex_get_capture_count(regex) + 1;
    char **groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        groups[i] =
            i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return groups;
}

gboolean line_matches(const char *line, const char *pattern)
{
    return g_regex_match(compiled(pattern), line, 0, NULL);
}

// A wrapped C++ name may go on with "> >::size", which is no quoting.
static gsize quoting_length(const char *line)
{
    g_auto(GStrv) quoting =
        strchr(line, '>') ? line_match(line, "^ *>(?: {0,2}>)*+(?![:(,]) ?") : NULL;
    return quoting && quoting[0] ? strlen(quoting[0]) : 0;
}

// Word processors curl apostrophes and lengthen hyphens. \d matches any script's digits.
static gunichar plain(gunichar c)
{
    if (c == 0x2018 || c == 0x2019)
        return '\'';
    if (g_unichar_isdigit(c))
        return '0' + g_unichar_digit_value(c);
    return g_unichar_type(c) == G_UNICODE_DASH_PUNCTUATION ? '-' : c;
}

static char *clean(const char *bytes, gsize length)
{
    g_autofree char *text =
        g_utf8_validate_len(bytes, length, NULL)
            ? g_strndup(bytes, length)
            : g_convert(bytes, (gssize)length, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
    GString *line = g_string_new(NULL);
    for (const char *at = text; at && *at && line->len < LONGEST_LINE; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        const gsize colour = c == '\033' && at[1] == '[' ? 2 + strspn(at + 2, "0123456789;?") : 0;
        if (colour && g_ascii_isalpha(at[colour]))
            at += colour;
        else if (c != '\t' && (g_unichar_isspace(c) || g_unichar_iscntrl(c)))
            g_string_append_c(line, ' ');
        else if (g_unichar_type(c) != G_UNICODE_FORMAT)
            g_string_append_unichar(line, plain(c));
    }
    g_string_erase(line, 0, (gssize)quoting_length(line->str));
    return g_strchomp(g_string_free(line, FALSE));
}

char **lines_split(const char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    while (*text) {
        const gsize length = strcspn(text, "\r\n");
        g_ptr_array_add(lines, clean(text, length));
        text += length;
        text += text[0] == '\r' && text[1] == '\n' ? 2 : text[0] != '\0';
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

char *lines_last_message(const char *text)
{
    enum { LONGEST_MESSAGE = 300 };
    g_auto(GStrv) lines = lines_split(text ? text : "");
    for (guint i = g_strv_length(lines); i-- > 0;)
        if (!line_matches(lines[i], "^$|^\\s|:$|^(g?make(\\[\\d+\\])?|ninja): "))
            return g_utf8_substring(lines[i], 0, MIN(g_utf8_strlen(lines[i], -1), LONGEST_MESSAGE));
    return NULL;
}

double decimal_read(const char *text)
{
    g_autofree char *dotted = g_strdelimit(g_strdup(text), ",", '.');
    return g_ascii_strtod(dotted, NULL);
}

char *name_tidy(const char *text)
{
    GString *name = g_string_new(NULL);
    for (const char *c = text; *c; c++)
        if (!g_ascii_isspace(*c))
            g_string_append_c(name, *c);
        else if (!g_ascii_isspace(c[1]))
            g_string_append_c(name, ' ');
    return g_strstrip(g_string_free(name, FALSE));
}

const char *name_intern(const char *text)
{
    g_autofree char *name = name_tidy(text);
    return g_intern_string(name);
}
