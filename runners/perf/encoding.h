// The adapter for libpfm4. It has its own copy of the kernel's perf header, which cannot be
// included beside the real one; hence the untyped pointer.
#pragma once

#include <glib.h>

// Fills a perf_event_attr of `size` bytes. `event` is the part of the user's `name` that is left
// without perf's PMU and modifiers.
gboolean encoding_find(const char *event, const char *name, void *attr, gsize size, GError **error);
