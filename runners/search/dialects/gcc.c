// GCC lists every option with the value in force. Under LTO each function keeps the options that
// its file was compiled with, so a flag at the link alone would do little.
#include "matrix/each.h"
#include "runners/search/dialect.h"

#include "matrix/embedded.h"
#include "matrix/pattern.h"
#include "matrix/text/option_values.h"
#include "matrix/words.h"
#include "runners/builds/family.h"

static char *ask_help(const Recipe *recipe, const char *const *classes)
{
    g_auto(GStrv) flags = recipe_typed_flags(recipe);
    g_auto(GStrv) command = words_concat(WORDS(recipe->compiler), WORDS(flags));
    g_auto(GStrv) argv = words_concat(WORDS(command), classes);
    return child_query(WORDS(argv), recipe->workload->root);
}

static GArray *in_force(const Recipe *recipe)
{
    g_autofree char *text =
        ask_help(recipe, (const char *[]){"-Q", "--help=optimizers", "--help=params", NULL});
    GArray *options = gcc_options_parse(text);
    // Without these there would be no profile, and no PGO cell to speak of.
    for (guint i = options->len; i-- > 0;)
        if (g_strv_contains((const char *[]){"-fbranch-probabilities", "-fprofile-use", NULL},
                            g_array_index(options, GccOption, i).name))
            g_array_remove_index(options, i);
    return options;
}

// Each of x86's tuning decisions can be turned the other way.
static void add_tuning(const Build *build, GPtrArray *extras)
{
    g_autofree char *text =
        ask_help(build->recipe, (const char *[]){"-mdump-tune-features", "-S", "-x", "c",
                                                 "/dev/null", "-o", "/dev/null", NULL});
    g_autoptr(GPtrArray) lines = pattern_all("^(\\w+) : (on|off)$", text);
    pointers_for_each (char *const, line, lines) {
        g_autofree char *flag =
            g_strconcat("-mtune-ctrl=", strcmp(line[2], "on") == 0 ? "^" : "", line[1], NULL);
        Extra *extra = extra_new((const char *[]){flag, NULL}, NULL);
        // Only the last of them counts, so they cannot be grouped and are left till late.
        extra->option = g_intern_string("-mtune-ctrl=");
        extra->breadth = BREADTH_LIMIT;
        g_ptr_array_add(extras, extra);
    }
}

static void list(const Build *build, GPtrArray *extras)
{
    g_autofree char *native = dialect_ask(
        build, (const char *[]){"-march=native", "-###", "-E", "-x", "c", "/dev/null", NULL});
    g_autoptr(GPtrArray) lacking = pattern_all(" -mno-([\\w.-]+)", native);
    g_autoptr(GString) unwanted = g_string_new("^$");
    pointers_for_each (char *, match, lacking)
        g_string_append_printf(unwanted, "|^-m\\Q%s\\E$", match[1]);
    static const char *const classes[] = {"--help=optimizers", "--help=target", "--help=common",
                                          "--help=params"};
    for (gsize i = 0; i < G_N_ELEMENTS(classes); i++) {
        g_autofree char *text = ask_help(build->recipe, (const char *[]){"-Q", classes[i], NULL});
        g_autoptr(GArray) values = gcc_options_alternatives(text);
        dialect_add_values(extras, values, NULL, unwanted->str);
    }
    add_tuning(build, extras);
}

static void shorten_link(Build *build, BuildStep *link, const char *const *names)
{
    g_autoptr(GString) sections = g_string_new(NULL);
    for (; *names; names++)
        g_string_append_printf(sections, ".gnu.lto_%s.\n", *names);
    g_free(build_add_file(build, "sections", sections->str));
    g_autofree char *script =
        build_add_file(build, "make", embedded("runners/search/dialects/partial_make.sh"));
    // GCC splits this variable into words.
    g_autofree char *quoted = word_quote(script);
    words_take(&link->environment, g_strconcat("MAKE=", quoted, NULL));
    words_append(&link->argv, "-flto=2");
    link->may_fail = TRUE;
}

const Dialect gcc_dialect = {.hints = gcc_hints,
                             .list = list,
                             .in_force = in_force,
                             .shorten_link = shorten_link,
                             .stale_profile = "coverage-mismatch]",
                             .group_size = 12};
