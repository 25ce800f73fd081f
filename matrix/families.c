#include "matrix/families.h"

#include "matrix/pattern.h"

static const Release families[FAMILY_COUNT] = {
    [FAMILY_CLANG] = {.name = "clang", .title = "Clang"},
    [FAMILY_GCC] = {.name = "gcc", .title = "GCC"},
};

Release release_of(const char *banner)
{
    for (FamilyId family = FAMILY_UNKNOWN + 1; family < FAMILY_COUNT; family++) {
        Release release = families[family];
        g_autofree char *pattern =
            g_strdup_printf("^(.*\\b%s version (\\d\\S*).*?) *$", release.name);
        g_auto(GStrv) match = pattern_first(pattern, banner);
        if (!match)
            continue;
        release.family = family;
        release.line = g_intern_string(match[1]);
        release.number = g_intern_string(match[2]);
        release.major = (int)strtol(release.number, NULL, 10);
        return release;
    }
    return families[FAMILY_UNKNOWN];
}
