#include "runners/reduce/flags.h"

#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

void flags_take(CaseSide *side, const Build *build, const Unit *unit)
{
    char **driver = build->toolchain->drivers[source_language(unit->source)];
    g_autoptr(GStrvBuilder) variation = call_variation(unit->call, unit->source);
    g_auto(GStrv) words = g_strv_builder_end(variation);
    words_extend(&side->driver, WORDS(driver));
    words_extend(&side->environment, WORDS(unit->call->environment));
    options_for_each (flag, words + MIN(g_strv_length(driver), g_strv_length(words))) {
        const OptionPhase phase = option_phase(*flag);
        if (phase != OPTION_CODE && phase != OPTION_LANGUAGE && phase != OPTION_TOOLS)
            continue;
        // Whoever reads the case has another CPU.
        const char *cpu =
            g_str_has_suffix(*flag, "=native") ? toolchain_native(build->toolchain) : NULL;
        g_autofree char *own = cpu ? pattern_replace("native$", *flag, cpu) : g_strdup(*flag);
        words_add(&side->flags, own, option_length(flag) == 2 ? flag[1] : NULL, NULL);
    }
}

static gboolean same_flag(char *const *a, char *const *b)
{
    return g_strcmp0(*a, *b) == 0 && (option_length(a) == 1 || g_strcmp0(a[1], b[1]) == 0);
}

// Without `unwanted`, which may be NULL, and without any -O that a later one overrides.
static char **flags_without(char *const *flags, char *const *unwanted)
{
    char *const *level = NULL;
    options_for_each (flag, flags)
        level = g_str_has_prefix(*flag, "-O") ? flag : level;
    char **rest = g_new0(char *, 1);
    options_for_each (flag, flags)
        if (g_str_has_prefix(*flag, "-O") ? flag == level : !unwanted || !same_flag(flag, unwanted))
            option_append(&rest, flag);
    return rest;
}

// Both sides lose it together, so that they never come to differ in more than they did.
static gboolean try_without(TestCase *test, char *const *flag, GError **error)
{
    char **before[2];
    gboolean differs = FALSE;
    for (int i = 0; i < 2; i++) {
        before[i] = test->sides[i].flags;
        test->sides[i].flags = flags_without(before[i], flag);
        differs |= !g_strv_equal(WORDS(before[i]), WORDS(test->sides[i].flags));
    }
    const CheckResult result = differs ? test_case_try(test, test->text, error) : CHECK_PASSED;
    for (int i = 0; i < 2; i++) {
        g_strfreev(result == CHECK_PASSED ? before[i] : test->sides[i].flags);
        test->sides[i].flags = result == CHECK_PASSED ? test->sides[i].flags : before[i];
    }
    return result != CHECK_STOPPED;
}

gboolean flags_drop_needless(TestCase *test, GError **error)
{
    g_auto(GStrv) all =
        words_concat(WORDS(test->sides[SIDE_CELL].flags), WORDS(test->sides[SIDE_BASE].flags));
    gboolean ok = try_without(test, NULL, error);
    for (char **flag = all; ok && *flag; flag += option_length(flag)) {
        char **first = all;
        while (!same_flag(first, flag))
            first += option_length(first);
        ok = first != flag || try_without(test, flag, error);
    }
    return ok;
}
