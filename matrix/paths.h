// Paths of one file that were spelled from different folders.
#pragma once

#include <glib.h>

// How many whole names they have in common at their ends: 2 for "x/a/f.c" and "../a/f.c".
guint paths_shared_ending(const char *a, const char *b);
// Whether one ends with the whole of the other, leaving aside any "./" and "../" that it begins
// with.
gboolean paths_may_be_one(const char *a, const char *b);
// Whether a file is one of the system's or a compiler's headers, and so not the user's. Takes NULL.
gboolean file_is_system_header(const char *file);
