#include "matrix/suffixes.h"

#include "matrix/pattern.h"

#include <string.h>

static const struct {
    const char *text;
    SuffixKind kind;
} suffixes[] = {
    {".constprop", SUFFIX_SPECIALISED}, {".specialized", SUFFIX_SPECIALISED},
    {".isra", SUFFIX_RESHAPED},         {".part", SUFFIX_RESHAPED},
    {".argprom", SUFFIX_RESHAPED},      {".argelim", SUFFIX_RESHAPED},
    {".clone", SUFFIX_RESHAPED},        {".cold", SUFFIX_COLD},
    {".lto_priv", SUFFIX_UNIQUE},       {".llvm", SUFFIX_UNIQUE},
    {".__uniq", SUFFIX_UNIQUE},         {".localalias", SUFFIX_UNIQUE},
};

gboolean symbol_has_suffix(const char *symbol, guint kinds)
{
    for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.'))
        for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++)
            if ((suffixes[i].kind & kinds) && g_str_has_prefix(dot, suffixes[i].text) &&
                !g_ascii_isalpha(dot[strlen(suffixes[i].text)]))
                return TRUE;
    return FALSE;
}

char *symbol_without_suffixes(const char *symbol)
{
    if (!strchr(symbol, '.'))
        return g_strdup(symbol);
    g_autoptr(GString) pattern = g_string_new("(?<=.)(?: \\[clone [^\\]]*\\]");
    for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++)
        g_string_append_printf(pattern, "|\\%s(?:\\.\\d+)?", suffixes[i].text);
    return pattern_replace(g_string_append(pattern, ")++(?=( \\[kernel\\])?$)")->str, symbol, "");
}
