#include "matrix/options/options.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

static gboolean row_matches(const OptionRow *row, const char *plain)
{
    g_autofree char *pattern =
        g_strconcat("(?s)\\A(", row->names, row->traits & TAKES_OPERAND ? ")" : ")\\z", NULL);
    return pattern_matches(pattern, plain);
}

char *options_with_operand(void)
{
    GString *names = g_string_new(" ");
    for (const OptionRow *row = option_table; row->names; row++)
        if (row->traits & TAKES_OPERAND)
            g_string_append_printf(names, "%s ", row->names);
    return g_strdelimit(g_string_free(names, FALSE), "|", ' ');
}

guint option_length(char *const *words)
{
    static char **names;
    if (!names) {
        g_autofree char *text = g_strstrip(options_with_operand());
        names = g_strsplit(text, " ", -1);
    }
    return **words == '-' && words[1] && g_strv_contains(WORDS(names), *words) ? 2 : 1;
}

static char *positive_form(const char *word)
{
    if (globs_match("-[fm]no-*", word))
        return g_strdup_printf("%.2s%s", word, word + strlen("-fno-"));
    return g_str_has_prefix(word, "-U") ? g_strconcat("-D", word + 2, NULL) : g_strdup(word);
}

OptionPhase option_phase(const char *word)
{
    if (*word != '-')
        return OPTION_INPUT;
    g_autofree char *positive = positive_form(word);
    for (const OptionRow *row = option_table; row->names; row++)
        if (row->phase != OPTION_CODE && row_matches(row, positive))
            return row->phase;
    return OPTION_CODE;
}

gboolean option_is_operand(char *const *words, char *const *word)
{
    // In a row of words that each take an operand, every other one is an operand itself.
    gboolean is_operand = FALSE;
    for (; word > words && option_length(word - 1) == 2; word--)
        is_operand = !is_operand;
    return is_operand;
}

void option_append(char ***list, char *const *words)
{
    words_add(list, words[0], option_length(words) == 2 ? words[1] : NULL, NULL);
}

// Applied in turn to an option, with a space before its operand. Lines become separate options.
static const char *const respellings[][2] = {
    {"^-Xclang -target-feature -Xclang \\+", "-m"},
    {"^-Xclang -target-feature -Xclang -", "-mno-"},
    {"^-Xclang -mllvm -Xclang ", "-mllvm "},
    {"^-X(clang|preprocessor) |^-Wp,", ""},
    {"^-Xlinker ", "-Wl,"},
    {"^-z ?", "-Wl,"},
    {"^-Xassembler ", "-Wa,"},
    {"^(-mllvm[ =]|-Wl,(-?-plugin-opt[=,]|-?-mllvm[=,])(?=-))-*", "-mllvm-"},
    {"(?:^-Wl,[^,]*|\\G(?!^)[^,]*)\\K,", "\n-Wl,"},
    {"^--param ", "--param="},
    {"^(-\\w+) ", "\\1"},
};

#define NEGATIVE "^-[fm]no-|^-U|^-f[\\w-]+=(none|skip|uninitialized)$"

static CompilerOption look_up(const char *typed, const char *text)
{
    g_autofree char *positive = positive_form(text);
    const OptionRow *row = option_table;
    while (!row_matches(row, positive))
        row++;
    return (CompilerOption){g_intern_string(typed), g_intern_string(positive),
                            pattern_matches(NEGATIVE, text), row};
}

// CompilerOption; borrowed. The same few are asked about again and again, so the answers are kept.
static const GArray *read_one(const char *typed)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *options = g_hash_table_lookup(known, typed);
    if (options)
        return options;
    g_autofree char *text = g_strdelimit(g_strdup(typed), "\n", ' ');
    for (gsize i = 0; i < G_N_ELEMENTS(respellings); i++) {
        g_autofree char *before = text;
        text = pattern_replace(respellings[i][0], before, respellings[i][1]);
    }
    options = g_array_new(FALSE, FALSE, sizeof(CompilerOption));
    parts_for_each (line, text, "\n") {
        const CompilerOption option = look_up(typed, line);
        g_array_append_val(options, option);
    }
    g_hash_table_insert(known, g_strdup(typed), options);
    return options;
}

// Clang's front end is given an option and its operand each behind an -Xclang of its own.
static guint length_with_passed_operand(char *const *words)
{
    const guint length = option_length(words);
    return length == 2 && g_str_equal(words[0], "-Xclang") &&
                   globs_match("-target-feature -mllvm", words[1]) && words[2]
               ? length + option_length(words + length)
               : length;
}

GArray *options_read(const char *const *words)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(CompilerOption));
    for (char *const *word = (char *const *)words; word && *word;) {
        char *const *end = word + length_with_passed_operand(word);
        g_autoptr(GString) typed = g_string_new(*word);
        while (++word < end)
            g_string_append_printf(typed, " %s", *word);
        const GArray *own = read_one(typed->str);
        g_array_append_vals(options, own->data, own->len);
    }
    return options;
}

char **options_of_macros(const char *macros)
{
    static const char *const shown[][2] = {{"__FINITE_MATH_ONLY__", "-ffinite-math-only"},
                                           {"__NO_MATH_ERRNO__", "-fno-math-errno"},
                                           {"__ASSOCIATIVE_MATH__", "-fassociative-math"},
                                           {"__FAST_MATH__", "-ffast-math"},
                                           {"NDEBUG", "-DNDEBUG"},
                                           {"__SSE4_2__", "-msse4.2"},
                                           {"__AVX__", "-mavx"},
                                           {"__AVX2__", "-mavx2"},
                                           {"__BMI__", "-mbmi"},
                                           {"__AVX512F__", "-mavx512f"}};
    char **flags = NULL;
    for (gsize i = 0; macros && i < G_N_ELEMENTS(shown); i++) {
        g_autofree char *definition = g_strdup_printf("#define %s 1", shown[i][0]);
        if (strstr(macros, definition))
            words_append(&flags, shown[i][1]);
    }
    return flags;
}

gboolean options_are_worth_trying(const char *const *flags)
{
    g_autoptr(GArray) options = options_read(flags);
    array_for_each (const CompilerOption, option, options)
        if (!(option->row->traits & WORTH_TRYING))
            return FALSE;
    return TRUE;
}

// Applied in turn to an option that is to be shown.
static const char *const abridgements[][2] = {
    {"^(-f(cs-|auto-)?profile[\\w-]*)=.*/.*", "\\1"},
    {"(?<=[=, \"])[^=, \"]*/", ""},
    {"[[:cntrl:]]", " "},
};

// NULL for one that is not shown.
static char *abridge(char *const *option, const char *const *typed)
{
    const OptionPhase phase = option_phase(*option);
    const gboolean bears_on_code = phase == OPTION_CODE || phase == OPTION_MACROS ||
                                   phase == OPTION_LANGUAGE || phase == OPTION_PROFILE ||
                                   phase == OPTION_LINK;
    if (!bears_on_code || globs_match("-[Ll]* -Xlinker -Wl,*rpath* -Wl,*-new-dtags", *option))
        return NULL;
    const char *operand = option_length(option) == 2 ? option[1] : NULL;
    char *text = g_strjoin(phase == OPTION_MACROS ? "" : " ", *option, operand, NULL);
    const gboolean is_typed = typed && g_strv_contains(typed, operand ? operand : *option);
    char *value = phase == OPTION_MACROS && !is_typed ? strchr(text, '=') : NULL;
    if (value && !pattern_matches("\\A=\\d\\z", value))
        value[1] = '\0';
    for (gsize i = 0; i < G_N_ELEMENTS(abridgements); i++) {
        g_autofree char *before = text;
        text = pattern_replace(abridgements[i][0], before, abridgements[i][1]);
    }
    g_autofree char *shown = text;
    return g_strconcat(shown, g_str_has_suffix(shown, "=") ? ".." : "", NULL);
}

char **options_to_show(const char *const *words, const char *const *typed)
{
    g_auto(GStrv) all = g_new0(char *, 1);
    options_for_each (option, (char *const *)words) {
        char *text = abridge(option, typed);
        if (text)
            words_take(&all, text);
    }
    char **shown = g_new0(char *, 1);
    for (char **word = all; *word; word++)
        if (!g_strv_contains(WORDS(word + 1), *word))
            words_append(&shown, *word);
    return shown;
}
