#include "matrix/text/lines.h"

#include "matrix/pattern.h"
#include "matrix/variables.h"
#include "matrix/words.h"

#include <string.h>

// Bounds the work of every pattern. Only the tail of a C++ name is ever this far out.
enum { LONGEST_LINE = 4096 };

// Word processors curl apostrophes and lengthen hyphens. \d matches any script's digits.
static gunichar plain(gunichar c)
{
    if (c == 0x2018 || c == 0x2019)
        return '\'';
    if (g_unichar_isdigit(c))
        return '0' + g_unichar_digit_value(c);
    return g_unichar_type(c) == G_UNICODE_DASH_PUNCTUATION ? '-' : c;
}

static char *clean(const char *bytes)
{
    g_autofree char *text = g_utf8_validate(bytes, -1, NULL)
                                ? g_strdup(bytes)
                                : g_convert(bytes, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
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
    // A wrapped C++ name may go on with "> >::size", which is no quoting.
    g_autofree char *quoting = pattern_capture("^( *>(?: {0,2}>)*+(?![:(,]) ?)", line->str);
    g_string_erase(line, 0, quoting ? (gssize)strlen(quoting) : 0);
    return g_strchomp(g_string_free(line, FALSE));
}

char **lines_split(const char *text)
{
    char **lines = pattern_split("\\r\\n|[\\r\\n]", text);
    for (char **line = lines; *line; line++) {
        g_autofree char *raw = *line;
        *line = clean(raw);
    }
    return lines;
}

char *lines_last_message(const char *text)
{
    enum { LONGEST_MESSAGE = 300 };
    g_auto(GStrv) lines = lines_split(text ? text : "");
    for (guint i = g_strv_length(lines); i-- > 0;)
        if (!pattern_matches("^$|^\\s|:$|^(g?make(\\[\\d+\\])?|ninja): ", lines[i]))
            return variables_mask_start(lines[i], LONGEST_MESSAGE);
    return NULL;
}

double decimal_read(const char *text)
{
    g_autofree char *dotted = g_strdelimit(g_strdup(text), ",", '.');
    return g_ascii_strtod(dotted, NULL);
}

char *name_tidy(const char *text)
{
    return g_strstrip(pattern_replace("[ \t\n\r\f]+", text, " "));
}

const char *name_intern(const char *text)
{
    return word_intern(name_tidy(text));
}
