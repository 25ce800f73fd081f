// Clang has three lists: the driver's flags, the target's features, and LLVM's hidden options.
#include "matrix/each.h"
#include "runners/search/dialect.h"

#include "matrix/pattern.h"
#include "matrix/text/option_values.h"
#include "matrix/words.h"
#include "runners/builds/family.h"

#define NOTHING "-c", "-x", "c", "/dev/null", "-o", "/dev/null"

// The names of the features that this machine has, or lacks, as alternatives of a pattern.
static void append_features(GString *pattern, const char *native, const char *sign,
                            const char *prefix)
{
    g_autofree char *wanted = g_strdup_printf("\"-target-feature\" \"%s([\\w.-]+)\"", sign);
    g_autoptr(GPtrArray) features = pattern_all(wanted, native);
    pointers_for_each (char *, feature, features)
        g_string_append_printf(pattern, "|^%s\\Q%s\\E$", prefix, feature[1]);
}

// Most are for other targets and languages. Given all at once, the driver names each of those.
static void append_refused(GString *pattern, const Build *build, const GArray *switches)
{
    g_auto(GStrv) words = words_concat(WORDS(build->toolchain->query), NULL);
    words_add(&words, "-###", NOTHING, NULL);
    array_for_each (const OptionValue, value, switches)
        words_append(&words, value->flag);
    Child child;
    g_autofree char *said = child_capture(
        &child, (ChildSpec){.argv = WORDS(words), .folder = build->toolchain->folder});
    g_autoptr(GPtrArray) refused =
        pattern_all("(?|(?:unsupported option|unknown argument:?|optimization flag) "
                    "'(-[fm])(?:no-)?([\\w.+-]+)')",
                    said);
    pointers_for_each (char *, match, refused)
        g_string_append_printf(pattern, "|^\\Q%s%s\\E$", match[1], match[2]);
}

static void add_switches(const Build *build, const char *native, GPtrArray *extras)
{
    g_autofree char *text = dialect_ask(build, (const char *[]){"--autocomplete=-", NULL});
    g_autoptr(GArray) switches = clang_options_switches(text);
    g_autoptr(GString) unwanted = g_string_new("^$");
    append_features(unwanted, native, "-", "-m");
    append_refused(unwanted, build, switches);
    dialect_add_values(extras, switches, NULL, unwanted->str);
}

// Those of the instruction set have flags of their own; the rest tune the code for a CPU.
static void add_features(const Build *build, const char *native, GPtrArray *extras)
{
    g_autofree char *text = dialect_ask(
        build, (const char *[]){"-Xclang", "-target-feature", "-Xclang", "+help", NOTHING, NULL});
    g_autoptr(GArray) features = clang_options_features(text);
    g_autoptr(GString) unwanted = g_string_new("^$");
    append_features(unwanted, native, "[+-]", "");
    dialect_add_values(extras, features,
                       (const char *[]){"-Xclang", "-target-feature", "-Xclang", NULL},
                       unwanted->str);
}

static void add_hidden(const Build *build, const char *native, GPtrArray *extras)
{
    g_autofree char *help =
        dialect_ask(build, (const char *[]){"-mllvm", "--help-list-hidden", NOTHING, NULL});
    g_autofree char *now =
        dialect_ask(build, (const char *[]){"-O2", "-mllvm", "-print-all-options", NOTHING, NULL});
    g_autoptr(GArray) hidden = clang_options_hidden(help, now);
    dialect_add_values(extras, hidden, (const char *[]){"-mllvm", NULL},
                       strstr(native, "\"x86_64") ? "aarch64|sve|neon" : "x86");
}

static void list(const Build *build, GPtrArray *extras)
{
    g_autofree char *native =
        dialect_ask(build, (const char *[]){"-march=native", "-###", NOTHING, NULL});
    add_switches(build, native, extras);
    add_hidden(build, native, extras);
    add_features(build, native, extras);
}

// The driver does not hand -mllvm on to the link, where most of the optimising is then done.
static char **for_lto_link(const char *const *flags)
{
    char **link_flags = NULL;
    for (; *flags; flags++)
        if (strcmp(*flags, "-mllvm") == 0 && flags[1]) {
            g_autofree char *flag = g_strconcat("-Wl,-plugin-opt=", flags[1], NULL);
            words_append(&link_flags, flag);
        }
    return link_flags;
}

// ThinLTO takes only the modules that were compiled again, which lie in the build's folder.
static void shorten_link(Build *build, BuildStep *link, const char *const *names G_GNUC_UNUSED)
{
    words_take(&link->argv, g_strconcat("-Wl,--thinlto-single-module=", build->folder, NULL));
}

const Dialect clang_dialect = {.hints = clang_hints,
                               .list = list,
                               .for_lto_link = for_lto_link,
                               .partial_training = "llvm-profdata merge --sparse",
                               .shorten_link = shorten_link,
                               .stale_profile = "hash mismatch",
                               .group_size = 32};
