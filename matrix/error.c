#include "matrix/error.h"

#include <errno.h>

GQuark optmatrix_error_quark(void)
{
    return g_quark_from_static_string("optmatrix-error");
}

gboolean fail_input(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(OPTMATRIX_ERROR, ERROR_INPUT, format, arguments));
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
    g_set_error(error, OPTMATRIX_ERROR, ERROR_SYSTEM, "%s: %s", what, g_strerror(cause));
    return FALSE;
}

gboolean fail_at(GError **error, const char *origin)
{
    if (origin)
        g_prefix_error(error, "%s: ", origin);
    return FALSE;
}
