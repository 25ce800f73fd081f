// The adapter for libpfm4. It has its own copy of the kernel's perf header, which cannot be
// included beside the real one; hence the untyped pointer.
#pragma once

#include <glib.h>

// Fills a perf_event_attr of `size` bytes. Returns what is wrong with the name, or NULL.
char *encoding_find(const char *name, void *attr, gsize size);
