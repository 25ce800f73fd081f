// The one error domain. A failed build, a crash or a wrong answer is a result, not an error:
// a GError means that the tool cannot go on.
#pragma once

#include <glib.h>

#define OPTMATRIX_ERROR g_quark_from_static_string("optmatrix-error")

typedef enum {
    ERROR_INPUT,       // the user can mend it; nothing was run
    ERROR_SYSTEM,      // the machine let us down
    ERROR_INTERRUPTED, // a signal asked us to stop
    ERROR_OUT_OF_TIME, // the user's time limit did
    ERROR_CELL_FAILED, // a cell that the command is about has stopped working
} ErrorKind;

// All return FALSE, so that a caller can fail in one statement.
gboolean fail_as(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define fail_input(error, ...) fail_as(error, ERROR_INPUT, __VA_ARGS__)
// Appends the text of errno.
gboolean fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Starts a pending error's message with where the input came from, such as "a.cfg:3".
gboolean fail_at(GError **error, const char *origin);
