#include "matrix/text/clang_options.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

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
            option_values_add_opposite(values, opposite);
    }
    return values;
}

static void add_choices(GArray *values, const char *option, const char *list, const char *now)
{
    g_autoptr(GPtrArray) choices = pattern_all("^    =([\\w-]+)", list);
    pointers_for_each (char *, choice, choices)
        if (strcmp(choice[1], now) != 0)
            option_values_add(values, option, choice[1]);
}

GArray *clang_options_hidden(const char *help, const char *in_force)
{
    g_autoptr(GPtrArray) settings =
        pattern_all("^ +--?([\\w.-]+) += (\\S+) .*?(\\*no default\\*)?\\)?$", in_force);
    g_autoptr(GHashTable) by_name = index_matches(settings);
    g_autoptr(GPtrArray) lines = pattern_all("^  --?([\\w.-]+)(=\\S+)? .*((?:\n    =.*)*)", help);
    GArray *values = option_values_new();
    pointers_for_each (char *const, line, lines) {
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
                option_values_add(values, option, "false");
            if (*setting[3] || strcmp(now, "1") != 0)
                option_values_add(values, option, "true");
        } else if (!*end) {
            option_values_add_numbers(values, option, number, 0, G_MAXINT);
            if (*setting[3])
                option_values_add_numbers(values, option, -1, 0, 0);
        }
    }
    return values;
}

GArray *clang_options_features(const char *help)
{
    const char *list = help ? strstr(help, "Available features") : NULL;
    g_autoptr(GPtrArray) lines = pattern_all("^  ([\\w.-]+) +- ", list);
    GArray *values = option_values_new();
    pointers_for_each (char *const, line, lines)
        for (const char *sign = "+-"; *sign; sign++) {
            const char *flag = word_intern(g_strdup_printf("%c%s", *sign, line[1]));
            g_array_append_vals(values, &(OptionValue){g_intern_string(line[1]), flag, FALSE}, 1);
        }
    return values;
}
