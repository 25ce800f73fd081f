#include "matrix/pattern.h"

#include "matrix/words.h"

#include <fnmatch.h>

enum { MOST_KEPT = 1000 };

// Borrowed until the next call. Each pattern is compiled once, so callers may match in a loop.
// Only the main thread uses this.
static const GRegex *compile(const char *pattern)
{
    static GHashTable *kept;
    if (!kept)
        kept = word_table_new((GDestroyNotify)g_regex_unref);
    GRegex *regex = g_hash_table_lookup(kept, pattern);
    if (regex)
        return regex;
    if (g_hash_table_size(kept) == MOST_KEPT)
        g_hash_table_remove_all(kept);
    regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    if (regex)
        g_hash_table_insert(kept, g_strdup(pattern), regex);
    return regex;
}

gboolean pattern_matches(const char *pattern, const char *text)
{
    const GRegex *regex = compile(pattern);
    return regex && text && g_regex_match(regex, text, 0, NULL);
}

static char **groups_of(const GMatchInfo *match)
{
    const int count = g_regex_get_capture_count(g_match_info_get_regex(match)) + 1;
    char **groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        char *group = g_match_info_fetch(match, i);
        groups[i] = group ? group : g_strdup("");
    }
    return groups;
}

char **pattern_first(const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(compile(pattern), text, 0, &match) ? groups_of(match) : NULL;
}

GPtrArray *pattern_all(const char *pattern, const char *text)
{
    GPtrArray *matches = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(compile(pattern), text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(matches, groups_of(match));
    return matches;
}

char *pattern_capture(const char *pattern, const char *text)
{
    g_auto(GStrv) groups = pattern_first(pattern, text);
    return groups ? g_strdup(groups[1]) : NULL;
}

char *pattern_line(const char *pattern, const char *text)
{
    g_autofree char *whole_line = g_strdup_printf("^(.*(?:%s).*)$", pattern);
    return pattern_capture(whole_line, text);
}

char **pattern_split(const char *pattern, const char *text)
{
    return g_regex_split(compile(pattern), text, 0);
}

char *pattern_replace(const char *pattern, const char *text, const char *replacement)
{
    return g_regex_replace(compile(pattern), text, -1, 0, replacement, 0, NULL);
}

gboolean globs_match(const char *globs, const char *text)
{
    parts_for_each (pattern, globs, " ")
        if (fnmatch(pattern, text, 0) == 0)
            return TRUE;
    return FALSE;
}
