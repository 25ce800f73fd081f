// Regular expressions over any bytes, with ^ and $ at each line. Group 0 is the whole match, and a
// group that took no part is "".
#pragma once

#include "matrix/each.h"

// A NULL text has no match, here and in the next four.
gboolean pattern_matches(const char *pattern, const char *text);
// The groups of the first match, or NULL.
char **pattern_first(const char *pattern, const char *text);
// GStrv: the groups of every match.
GPtrArray *pattern_all(const char *pattern, const char *text);
#define matches_for_each(groups, pattern, text)                                                    \
    owned_for_each (char *, groups, pattern_all(pattern, text))
// Group 1 of the first match, or NULL.
char *pattern_capture(const char *pattern, const char *text);
// The first line with a match, or NULL.
char *pattern_line(const char *pattern, const char *text);
// What lies between the matches, with their groups.
char **pattern_split(const char *pattern, const char *text);
// `replacement` may refer to groups as \1.
char *pattern_replace(const char *pattern, const char *text, const char *replacement);
// Whether `text` matches one of the shell patterns in `globs`, which has spaces between them.
gboolean globs_match(const char *globs, const char *text);
