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

char *name_bare(const char *name)
{
    g_autofree char *readable = g_str_has_prefix(name, "_Z") ? name_readable(name) : g_strdup(name);
    const char *with = strstr(readable, " [with ");
    const char *word = "";
    gsize length = 0;
    int depth = 0;
    for (const char *c = readable; *c && c != with && (*c != '.' || depth > 0); c++) {
        if (depth == 0 && g_str_has_prefix(c, "operator") && !g_ascii_isalnum(c[8]) && c[8] != '_')
            return g_strndup(c, 8 + (c[8] == '(' ? 2 : strcspn(c + 8, "(. ")));
        if (depth == 0 && *c == '(' && length && !g_str_has_prefix(c, "(anon") && !strstr(c, ")::"))
            break;
        depth += (strchr("<([{", *c) != NULL) - (strchr(">)]}", *c) != NULL);
        if (depth > 0 || !(g_ascii_isalnum(*c) || strchr("_~$", *c)))
            continue;
        length = c == word + length ? length + 1 : 1;
        word = c + 1 - length;
    }
    return g_strndup(word, length);
}
