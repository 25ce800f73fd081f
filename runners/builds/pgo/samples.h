// Sample profiles from the tool's own sampler, which needs no branch records.
#pragma once

#include <glib.h>

// Runs `argv` here, passes on what it printed, and adds its samples to the file at `path`.
gboolean samples_record(const char *path, const char *const *argv, int *wait_status,
                        GError **error);
// Writes those that fell in binaries at or below `top` as a profile. `format` is "llvm", "gcov1"
// (up to GCC 11), "gcov2" (up to 15) or "gcov3".
gboolean samples_write_profile(const char *path, const char *format, const char *top,
                               const char *profile, GError **error);
