#include "runners/binary/frames.h"

#include "runners/binary/names.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

typedef struct {
    Span span;
    Dwarf_Die die;
} Scope;

struct Frames {
    Dwarf *dwarf;
    const char *root;
    GArray *units;         // Scope
    GHashTable *functions; // a unit's DIE to its Scopes; indexed at the first need
    GHashTable *named;     // a function's DIE to its SourceFunction
};

static void add_ranges(GArray *scopes, Dwarf_Die *die)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1 && start < end) // linkers move discarded code to 0 or 1
            g_array_append_vals(scopes, &(Scope){{start, end}, *die}, 1);
}

Frames *frames_open(const Image *image, const char *root)
{
    Dwarf *dwarf = image_has_section(image, ".debug_info")
                       ? dwarf_begin_elf(image->elf, DWARF_C_READ, NULL)
                       : NULL;
    if (!dwarf)
        return NULL;
    Frames *frames = g_new0(Frames, 1);
    *frames = (Frames){dwarf, root, g_array_new(FALSE, FALSE, sizeof(Scope)),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        add_ranges(frames->units, &die);
    spans_sort(frames->units);
    return frames;
}

void frames_free(Frames *frames)
{
    g_hash_table_unref(frames->named);
    g_hash_table_unref(frames->functions);
    g_array_unref(frames->units);
    dwarf_end(frames->dwarf);
    g_free(frames);
}

// Functions hide in namespaces, modules, classes and other functions.
// NOLINTNEXTLINE(misc-no-recursion)
static void index_functions(GArray *scopes, Dwarf_Die *parent)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_ranges(scopes, &die);
        if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&die) > 0)
            index_functions(scopes, &die);
    }
}

static const GArray *functions_of(Frames *frames, Dwarf_Die *unit)
{
    GArray *scopes = g_hash_table_lookup(frames->functions, unit->addr);
    if (!scopes) {
        scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
        index_functions(scopes, unit);
        spans_sort(scopes);
        g_hash_table_insert(frames->functions, unit->addr, scopes);
    }
    return scopes;
}

// Leaves the deepest inlined call that holds `address` in `innermost`.
// NOLINTNEXTLINE(misc-no-recursion)
static gboolean descend(Dwarf_Die *parent, guint64 address, Dwarf_Die *innermost)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *innermost = die;
            descend(&die, address, innermost);
            return TRUE;
        }
        // A block's own ranges may be missing, or fall short of the calls in it.
        if (tag == DW_TAG_lexical_block && descend(&die, address, innermost))
            return TRUE;
    }
    return FALSE;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *spell_file(const Frames *frames, Dwarf_Die *unit, const char *name)
{
    const char *folder = string_of(unit, DW_AT_comp_dir);
    g_autofree char *base = g_canonicalize_filename(folder ? folder : ".", "/");
    g_autofree char *path = g_canonicalize_filename(name, base);
    const char *homes[] = {frames->root, base[1] || *name != '/' ? base : NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *prefix = homes[i] ? g_build_filename(homes[i], "/", NULL) : NULL;
        if (prefix && g_str_has_prefix(path, prefix))
            return g_intern_string(path + strlen(prefix));
    }
    return g_intern_string(path);
}

// dwarf_decl_file refuses file 0, which is Clang's main file in DWARF 5.
static const char *file_of(const Frames *frames, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    const char *name = dwarf_filesrc(files, index, NULL, NULL);
    return name ? spell_file(frames, &unit, name) : NULL;
}

static char *name_of(Dwarf_Die *die)
{
    const char *name = string_of(die, DW_AT_name), *linkage = string_of(die, DW_AT_linkage_name);
    // GCC gives a linkage name only to what is external. Doing likewise for Clang lets the two
    // be compared.
    if (linkage && (!name || (g_str_has_prefix(linkage, "_Z") &&
                              dwarf_hasattr_integrate(die, DW_AT_external)))) {
        g_autofree char *origin = name_origin(linkage);
        return name_readable(origin);
    }
    int line = 0;
    if (g_strcmp0(name, "operator()") == 0 && dwarf_decl_line(die, &line) == 0)
        return g_strdup_printf("operator() at line %d", line);
    return g_strdup(name);
}

static SourceFunction describe(Frames *frames, Dwarf_Die *die)
{
    SourceFunction *function = g_hash_table_lookup(frames->named, die->addr);
    if (!function) {
        g_autofree char *name = name_of(die);
        const char *file = file_of(frames, die);
        function = g_new0(SourceFunction, 1);
        *function = (SourceFunction){g_intern_string(name), file ? file : g_intern_string("")};
        g_hash_table_insert(frames->named, die->addr, function);
    }
    return *function;
}

gboolean frames_find(Frames *frames, guint64 address, SourceFunction *host,
                     SourceFunction *innermost)
{
    Scope *unit = spans_find(frames->units, address);
    Scope *function = unit ? spans_find(functions_of(frames, &unit->die), address) : NULL;
    if (!function)
        return FALSE;
    Dwarf_Die deepest = function->die;
    descend(&function->die, address, &deepest);
    *host = describe(frames, &function->die);
    *innermost = describe(frames, &deepest);
    return host->name && innermost->name;
}

gboolean frames_line(Frames *frames, guint64 address, const char **file, int *line)
{
    Scope *unit = spans_find(frames->units, address);
    Dwarf_Line *entry = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
    const char *name = entry ? dwarf_linesrc(entry, NULL, NULL) : NULL;
    if (!name || dwarf_lineno(entry, line) != 0)
        return FALSE;
    *file = spell_file(frames, &unit->die, name);
    return TRUE;
}
