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

typedef struct {
    char *path;
    GPtrArray *defines, *uses; // matches, whose group 1 is a module's name
} Unit;

static Unit read_unit(char *source, const char *root)
{
    g_autofree char *path = g_canonicalize_filename(source, root);
    g_autofree char *text = NULL;
    if (source_language(source) == LANGUAGE_FORTRAN)
        g_file_get_contents(path, &text, NULL, NULL);
    g_autofree char *lower = g_ascii_strdown(text ? text : "", -1);
    return (Unit){
        source,
        pattern_all("^[ \t]*(?:module[ \t]+|submodule *\\(.*\\) *)(\\w+)[ \t\r]*(?:[!;].*)?$",
                    lower),
        pattern_all(
            "(?:^|;)[ \t]*(?:use\\b[ \t]*(?:, *non_intrinsic *)?(?:::)?|submodule *\\((?:.*:)?)"
            "[ \t]*(\\w+)",
            lower)};
}

static gboolean needs(const Unit *user, const Unit *other)
{
    for (guint i = 0; user != other && i < other->defines->len; i++)
        pointers_for_each (char *, match, user->uses)
            if (strcmp(((char **)other->defines->pdata[i])[1], match[1]) == 0)
                return TRUE;
    return FALSE;
}

// In a cycle it is the first, and the compiler will name the fault.
static guint first_ready(const GArray *units)
{
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = &g_array_index(units, Unit, i);
        gboolean waits = FALSE;
        for (guint j = 0; j < units->len && unit->uses->len && !waits; j++)
            waits = needs(unit, &g_array_index(units, Unit, j));
        if (!waits)
            return i;
    }
    return 0;
}

void fortran_order_sources(char **sources, const char *root)
{
    g_autoptr(GArray) units = g_array_new(FALSE, FALSE, sizeof(Unit));
    for (char **source = sources; *source; source++) {
        const Unit unit = read_unit(*source, root);
        g_array_append_val(units, unit);
    }
    while (units->len) {
        const guint next = first_ready(units);
        const Unit *unit = &g_array_index(units, Unit, next);
        *sources++ = unit->path;
        g_ptr_array_unref(unit->defines);
        g_ptr_array_unref(unit->uses);
        g_array_remove_index(units, next);
    }
}
