#include "runners/build/family.h"

#include <string.h>

char *first_line_matching(const char *text, const char *pattern)
{
    g_autofree char *whole_line = g_strdup_printf("^.*(?:%s).*$", pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole_line, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

gboolean file_contains(const char *path, const char *text)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                  strlen(text));
}
