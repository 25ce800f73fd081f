#include "runners/binary/names.h"

#include <libiberty/demangle.h>
#include <string.h>

char *name_origin(const char *symbol)
{
    return g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
}

char *name_readable(const char *symbol)
{
    g_autofree char *origin = name_origin(symbol);
    g_autofree char *demangled = cplus_demangle_v3(origin, DMGL_PARAMS | DMGL_RET_DROP);
    return g_strconcat(demangled ? demangled : origin, symbol + strlen(origin), NULL);
}

gboolean name_is_cold_part(const char *symbol)
{
    return g_str_has_suffix(symbol, ".cold") || strstr(symbol, ".cold.");
}
