#include "matrix/experiment/language.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

static gboolean has_ending(const char *path, const char *endings)
{
    const char *dot = strrchr(path, '.');
    g_auto(GStrv) list = g_strsplit(endings, " ", -1);
    return dot && g_strv_contains(WORDS(list), dot + 1);
}

Language source_language(const char *path)
{
    if (has_ending(path, "c i s S"))
        return LANGUAGE_C;
    if (has_ending(path, "cc cpp cxx c++ cp C CPP ii"))
        return LANGUAGE_CXX;
    if (has_ending(path, "f for f90 f95 f03 f08 F FOR F90 F95 F03 F08"))
        return LANGUAGE_FORTRAN;
    return LANGUAGE_NONE;
}

gboolean source_is_header(const char *path)
{
    return has_ending(path, "h hh hpp hxx H inc");
}

gboolean source_is_for_linker(const char *path)
{
    return has_ending(path, "o a so");
}

#define DEFINES_MODULE "^[ \t]*(?:module[ \t]+|submodule *\\(.*\\) *)(\\w+)[ \t\r]*(?:[!;].*)?$"
#define USES_MODULE                                                                                \
    "(?:^|;)[ \t]*(?:use\\b[ \t]*(?:, *non_intrinsic *)?(?:::)?|submodule *\\((?:.*:)?)[ "         \
    "\t]*(\\w+)"

// The matches in a Fortran source, whose group 1 is a module's name in lower case.
static GPtrArray *find_modules(const char *pattern, const char *source, const char *root)
{
    g_autofree char *path = g_canonicalize_filename(source, root);
    g_autofree char *text = NULL;
    if (source_language(source) == LANGUAGE_FORTRAN)
        g_file_get_contents(path, &text, NULL, NULL);
    g_autofree char *lower = g_ascii_strdown(text ? text : "", -1);
    return pattern_all(pattern, lower);
}

// Takes a source that is still `waiting`, and adds it after those whose modules it uses. `homes`
// has the place in that list for each module. In a cycle the compiler will name the fault.
// NOLINTNEXTLINE(misc-no-recursion): each call takes a source, so it ends.
static void add_in_order(char ***next, char **waiting, GHashTable *homes, const char *root)
{
    char *source = waiting ? g_steal_pointer(waiting) : NULL;
    if (!source)
        return;
    owned_for_each (char *, match, find_modules(USES_MODULE, source, root))
        add_in_order(next, g_hash_table_lookup(homes, match[1]), homes, root);
    *(*next)++ = source;
}

void fortran_order_sources(char **sources, const char *root)
{
    const guint count = g_strv_length(sources);
    g_autofree char **waiting = g_memdup2(sources, count * sizeof *sources);
    g_autoptr(GHashTable) homes = word_table_new(NULL);
    for (guint i = 0; i < count; i++) {
        owned_for_each (char *, match, find_modules(DEFINES_MODULE, waiting[i], root))
            g_hash_table_insert(homes, g_strdup(match[1]), &waiting[i]);
    }
    for (guint i = 0; i < count; i++)
        add_in_order(&sources, &waiting[i], homes, root);
}
