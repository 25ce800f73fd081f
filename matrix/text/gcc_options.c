#include "matrix/text/gcc_options.h"

#include "matrix/pattern.h"

static char *opposite(const char *flag)
{
    return g_str_has_prefix(flag, "-fno-") ? g_strconcat("-f", flag + strlen("-fno-"), NULL)
                                           : g_strconcat("-fno-", flag + strlen("-f"), NULL);
}

GArray *gcc_options_parse(const char *text)
{
    g_autoptr(GPtrArray) lines =
        pattern_all("^  (?|(-f[\\w+-]+)[ \t]+\\[(en|dis)abled\\]|((?:-f|--param=)[\\w-]+=)\\S*[ "
                    "\t]+(\\w[\\w:-]*))$",
                    text);
    GArray *options = g_array_new(FALSE, FALSE, sizeof(GccOption));
    for (guint i = 0; i < lines->len; i++) {
        char *const *line = lines->pdata[i];
        g_autofree char *flag = g_str_has_suffix(line[1], "=") ? g_strconcat(line[1], line[2], NULL)
                                : *line[2] == 'e'              ? g_strdup(line[1])
                                                               : opposite(line[1]);
        g_array_append_vals(options, &(GccOption){g_intern_string(line[1]), g_intern_string(flag)},
                            1);
    }
    return options;
}

const GccOption *gcc_options_find(const GArray *options, const char *name)
{
    for (guint i = 0; i < options->len; i++)
        if (g_array_index(options, GccOption, i).name == name)
            return &g_array_index(options, GccOption, i);
    return NULL;
}

char *gcc_option_negation(const GccOption *option)
{
    return option->flag == option->name ? opposite(option->name) : NULL;
}
