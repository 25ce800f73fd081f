// Finds out which of some files any process reads. It uses inotify, because times of access are
// not kept on every file system. A file is seen under all of its hard links.
#pragma once

#include <glib.h>

typedef struct ReadWatch ReadWatch;

ReadWatch *read_watch_start(const GPtrArray *paths, GError **error);
// Whether the file at that index of `paths` has been read since. Ask once for each.
gboolean read_watch_take(const ReadWatch *watch, guint index);
void read_watch_free(ReadWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadWatch, read_watch_free)
