#include "matrix/error.h"

#include <errno.h>

gboolean fail_as(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(OPTMATRIX_ERROR, (int)kind, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean fail_errno(GError **error, const char *format, ...)
{
    const int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail_as(error, ERROR_SYSTEM, "%s: %s", what, g_strerror(cause));
}

gboolean fail_at(GError **error, const char *origin)
{
    if (origin)
        g_prefix_error(error, "%s: ", origin);
    return FALSE;
}
