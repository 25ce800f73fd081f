#include "matrix/text/option_values.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

// Far enough to pass most thresholds, and not so far that the compiler never ends.
enum { LARGE_FACTOR = 10, LARGE_FROM_ZERO = 4, LEAST_LARGE = 32 };

static GArray *option_values_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(OptionValue));
}

static void add(GArray *values, const char *option, const char *flag, gboolean is_number)
{
    const OptionValue value = {g_intern_string(option), g_intern_string(flag), is_number};
    g_array_append_val(values, value);
}

// The flag is `option` followed by `value`.
static void add_value(GArray *values, const char *option, const char *value)
{
    g_autofree char *flag = g_strconcat(option, value, NULL);
    add(values, option, flag, FALSE);
}

// Adds the least number and a large one, since a threshold mostly acts one way or not at all.
static void add_numbers(GArray *values, const char *option, gint64 now, gint64 least, gint64 most)
{
    // A default of 0 often means "let the compiler choose" a count or a width.
    const gint64 large =
        now <= 0 ? LARGE_FROM_ZERO : MAX(MIN(now, G_MAXINT) * LARGE_FACTOR, LEAST_LARGE);
    const gint64 numbers[] = {now == 0 ? 1 : least, MIN(large, most)};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *flag = g_strdup_printf("%s%" G_GINT64_FORMAT, option, numbers[i]);
        if (numbers[i] != now && (i == 0 || numbers[i] > MAX(now, numbers[0])))
            add(values, option, flag, most - least > 1);
    }
}

static gboolean is_negative(const char *flag)
{
    return g_str_has_prefix(flag + strlen("-f"), "no-");
}

char *flag_opposite(const char *flag)
{
    return is_negative(flag) ? g_strdup_printf("%.2s%s", flag, flag + strlen("-fno-"))
                             : g_strdup_printf("%.2sno-%s", flag, flag + strlen("-f"));
}

static void add_opposite(GArray *values, const char *flag)
{
    g_autofree char *opposite = flag_opposite(flag);
    add(values, is_negative(flag) ? opposite : flag, opposite, FALSE);
}

#define SWITCH "(-[fm][\\w.+-]+)"
#define SETTING "((?:-[fm]|--param=)[\\w-]+=)"

GArray *gcc_options_parse(const char *text)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(GccOption));
    matches_for_each (
        line, "^  (?|" SWITCH "[ \t]+\\[(en|dis)abled\\]|" SETTING "\\S*[ \t]+(\\w[\\w:-]*))$",
        text) {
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
    matches_for_each (line, "^  " SWITCH "[ \t]+(?:\\[(enabled|disabled|available in C\\b.*)\\])?$",
                      text) {
        g_autofree char *opposite = flag_opposite(line[1]);
        if (*line[2] != 'd')
            add_opposite(values, line[1]);
        if (*line[2] != 'e')
            add_opposite(values, opposite);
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
    matches_for_each (line, "^  " SETTING "(<(-?\\d+),(\\d+)>|\\S*)[ \t]+(?:(-?\\d+)|(.*))$",
                      text) {
        const char *option = line[1], *least = line[3], *most = line[4], *number = line[5];
        g_auto(GStrv) choices = g_str_has_prefix(option, "--param") && *number
                                    ? g_new0(char *, 1)
                                    : choices_of(text, option, line[2]);
        for (char **choice = choices; *choice; choice++)
            if (**choice && strcmp(*choice, *number ? number : line[6]) != 0)
                add_value(values, option, *choice);
        if (*number && !*choices)
            add_numbers(values, option, g_ascii_strtoll(number, NULL, 10),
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

// Of the first group of each match to the match.
static GHashTable *index_matches(const GPtrArray *matches)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    pointers_for_each (char *, match, matches)
        g_hash_table_insert(index, match[1], match);
    return index;
}

GArray *clang_options_switches(const char *completions)
{
    g_autoptr(GPtrArray) lines = pattern_all("^(-[fm][\\w.+-]+)(?:\t|$)", completions);
    g_autoptr(GHashTable) known = index_matches(lines);
    GArray *values = option_values_new();
    pointers_for_each (char *, line, lines) {
        g_autofree char *opposite = flag_opposite(line[1]);
        if (g_hash_table_contains(known, opposite))
            add_opposite(values, opposite);
    }
    return values;
}

static void add_choices(GArray *values, const char *option, const char *list, const char *now)
{
    matches_for_each (choice, "^    =([\\w-]+)", list)
        if (strcmp(choice[1], now) != 0)
            add_value(values, option, choice[1]);
}

GArray *clang_options_hidden(const char *help, const char *in_force)
{
    g_autoptr(GPtrArray) settings =
        pattern_all("^ +--?([\\w.-]+) += (\\S+) .*?(\\*no default\\*)?\\)?$", in_force);
    g_autoptr(GHashTable) by_name = index_matches(settings);
    GArray *values = option_values_new();
    matches_for_each (line, "^  --?([\\w.-]+)(=\\S+)? .*((?:\n    =.*)*)", help) {
        char *const *setting = g_hash_table_lookup(by_name, line[1]);
        if (!setting)
            continue;
        const char *now = setting[2];
        g_autofree char *option = g_strconcat("-", line[1], "=", NULL);
        char *end = NULL;
        const gint64 number = g_ascii_strtoll(now, &end, 10);
        if (*line[3]) {
            add_choices(values, option, line[3], now);
        } else if (!*line[2]) {
            // Without a default, giving it at all overrides what the compiler would choose.
            if (*setting[3] || strcmp(now, "0") != 0)
                add_value(values, option, "false");
            if (*setting[3] || strcmp(now, "1") != 0)
                add_value(values, option, "true");
        } else if (!*end) {
            add_numbers(values, option, number, 0, G_MAXINT);
            if (*setting[3])
                add_numbers(values, option, -1, 0, 0);
        }
    }
    return values;
}

GArray *clang_options_features(const char *help)
{
    const char *list = help ? strstr(help, "Available features") : NULL;
    GArray *values = option_values_new();
    matches_for_each (line, "^  ([\\w.-]+) +- ", list)
        for (const char *sign = "+-"; *sign; sign++) {
            g_autofree char *flag = g_strdup_printf("%c%s", *sign, line[1]);
            add(values, line[1], flag, FALSE);
        }
    return values;
}
