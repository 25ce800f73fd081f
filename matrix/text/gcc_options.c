#include "matrix/text/gcc_options.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#define SWITCH "(-[fm][\\w.+-]+)"
#define SETTING "((?:-[fm]|--param=)[\\w-]+=)"

GArray *gcc_options_parse(const char *text)
{
    g_autoptr(GPtrArray) lines = pattern_all(
        "^  (?|" SWITCH "[ \t]+\\[(en|dis)abled\\]|" SETTING "\\S*[ \t]+(\\w[\\w:-]*))$", text);
    GArray *options = g_array_new(FALSE, FALSE, sizeof(GccOption));
    pointers_for_each (char *const, line, lines) {
        GccOption option = {g_intern_string(line[1]), g_intern_string(line[1])};
        if (g_str_has_suffix(option.name, "="))
            option.flag = word_intern(g_strconcat(option.name, line[2], NULL));
        else if (*line[2] == 'd')
            option.flag = word_intern(flag_opposite(option.name));
        g_array_append_val(options, option);
    }
    return options;
}

// A switch whose state depends on the language or the target is listed without one.
static void add_switches(GArray *values, const char *text)
{
    g_autoptr(GPtrArray) lines =
        pattern_all("^  " SWITCH "[ \t]+(?:\\[(enabled|disabled|available in C\\b.*)\\])?$", text);
    pointers_for_each (char *const, line, lines) {
        g_autofree char *opposite = flag_opposite(line[1]);
        if (*line[2] != 'd')
            option_values_add_opposite(values, line[1]);
        if (*line[2] != 'e')
            option_values_add_opposite(values, opposite);
    }
}

// The choices stand beside the option or, for a target's, in a paragraph after the list.
static char **choices_of(const char *text, const char *option, const char *beside)
{
    g_autofree char *pattern =
        g_strdup_printf("^  [A-Z].*[ /]\\Q%s\\E.*:\n((?:    .*\n?)+)", option);
    g_autofree char *list = *beside == '[' ? g_strdup(beside) : pattern_capture(pattern, text);
    return g_strsplit_set(list ? list : "", "[|] \n", -1);
}

static void add_settings(GArray *values, const char *text)
{
    g_autoptr(GPtrArray) lines =
        pattern_all("^  " SETTING "(<(-?\\d+),(\\d+)>|\\S*)[ \t]+(?:(-?\\d+)|(.*))$", text);
    pointers_for_each (char *const, line, lines) {
        const char *option = line[1], *least = line[3], *most = line[4], *number = line[5];
        g_auto(GStrv) choices = g_str_has_prefix(option, "--param") && *number
                                    ? g_new0(char *, 1)
                                    : choices_of(text, option, line[2]);
        for (char **choice = choices; *choice; choice++)
            if (**choice && strcmp(*choice, *number ? number : line[6]) != 0)
                option_values_add(values, option, *choice);
        if (*number && !*choices)
            option_values_add_numbers(values, option, g_ascii_strtoll(number, NULL, 10),
                                      MAX(g_ascii_strtoll(least, NULL, 10), 0),
                                      *most ? g_ascii_strtoll(most, NULL, 10) : G_MAXINT);
    }
}

GArray *gcc_options_alternatives(const char *text)
{
    GArray *values = option_values_new();
    add_switches(values, text);
    add_settings(values, text);
    return values;
}
