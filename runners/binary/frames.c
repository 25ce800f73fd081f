#include "runners/binary/frames.h"

#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/paths.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/binary/source_names.h"

#include <dwarf.h>

enum { AT_DISCRIMINATOR = 0x2136 }; // DW_AT_GNU_discriminator, which libdw does not name

typedef struct {
    Span span;
    Dwarf_Die die;
} Scope;

struct Frames {
    const char *root;
    char *home;            // the folder that holds all those where a unit was compiled
    GArray *units;         // Scope
    GHashTable *functions; // a unit's DIE to its Scopes; indexed at the first need
    GHashTable *named;     // a function's DIE to its InlineFrame
    SourceNames *names;
};

static void add_ranges(GArray *scopes, Dwarf_Die *die)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1 && start < end) // linkers move discarded code to 0 or 1
            g_array_append_vals(scopes, &(Scope){{start, end}, *die}, 1);
}

// With -gsplit-dwarf a unit is two: its addresses and lines stay in the program as a skeleton, and
// the rest is in a .dwo file.
static Dwarf_Die half_of(Dwarf_Die *unit, guint8 unless_type)
{
    guint8 type = 0;
    Dwarf_Die other = {0};
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &other, NULL, NULL, NULL);
    return type != unless_type && (type == DW_UT_skeleton || type == DW_UT_split_compile) &&
                   other.addr
               ? other
               : *unit;
}

static char *folder_of(Dwarf_Die *unit)
{
    const char *folder = die_string(unit, DW_AT_comp_dir);
    return g_canonicalize_filename(folder ? folder : ".", "/");
}

static void widen_home(Frames *frames, Dwarf_Die *unit)
{
    g_autofree char *folder = folder_of(unit);
    if (!frames->home)
        frames->home = g_strdup(folder);
    while (!path_within(folder, frames->home)) {
        g_autofree char *narrow = frames->home;
        frames->home = g_path_get_dirname(narrow);
    }
}

Frames *frames_open(Image *image, const char *root)
{
    Dwarf *dwarf = image_has_section(image, ".debug_info") ? image_dwarf(image) : NULL;
    if (!dwarf)
        return NULL;
    Frames *frames = NEW(Frames, root, NULL, g_array_new(FALSE, FALSE, sizeof(Scope)),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free), source_names_new());
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        add_ranges(frames->units, &die);
        // A compiler's own library names its sources by paths that lead out of its folder.
        const char *name = dwarf_diename(&die);
        if (dwarf_hasattr(&die, DW_AT_comp_dir) &&
            !(name && (g_str_has_prefix(name, "../../../") || *name == '<')))
            widen_home(frames, &die);
    }
    spans_sort(frames->units);
    return frames;
}

void frames_free(Frames *frames)
{
    RELEASE(frames, (names, source_names_free), named, functions, units, home);
    g_free(frames);
}

// Functions hide in namespaces, modules, classes and other functions.
// NOLINTNEXTLINE(misc-no-recursion)
static void index_functions(GArray *scopes, Dwarf_Die *parent)
{
    children_for_each (die, parent) {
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
        Dwarf_Die whole = half_of(unit, DW_UT_split_compile);
        index_functions(scopes, &whole);
        spans_sort(scopes);
        g_hash_table_insert(frames->functions, unit->addr, scopes);
    }
    return scopes;
}

static const char *spell_file(const Frames *frames, Dwarf_Die *unit, const char *name)
{
    g_autofree char *folder = folder_of(unit);
    g_autofree char *path = g_canonicalize_filename(name, folder);
    const char *below = frames->root ? path_within(path, frames->root) : NULL;
    if (!below && frames->home && (frames->home[1] || (!folder[1] && *name != '/')))
        below = path_within(path, frames->home);
    return g_intern_string(below ? below : path);
}

// dwarf_decl_file refuses file 0, which is Clang's main file in DWARF 5.
static const char *file_of(const Frames *frames, Dwarf_Die *die, unsigned which)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, which, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    unit = half_of(&unit, DW_UT_skeleton);
    const char *name = dwarf_getsrcfiles(&unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, index, NULL, NULL)
                           : NULL;
    return name ? spell_file(frames, &unit, name) : NULL;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned which)
{
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, which, &(Dwarf_Attribute){0}), &number);
    return number;
}

static InlineFrame describe(Frames *frames, Dwarf_Die *die)
{
    const InlineFrame *known = g_hash_table_lookup(frames->named, die->addr);
    if (known)
        return *known;
    const char *file = file_of(frames, die, DW_AT_decl_file);
    const char *symbol = die_string(die, DW_AT_linkage_name);
    InlineFrame frame = {.name = source_name(frames->names, die),
                         .file = g_intern_string(file ? file : ""),
                         .call = {file_of(frames, die, DW_AT_call_file),
                                  (int)number_of(die, DW_AT_call_line),
                                  (guint)number_of(die, AT_DISCRIMINATOR)},
                         .is_system = file_is_system_header(file)};
    frame.symbol = g_intern_string(symbol ? symbol : die_string(die, DW_AT_name));
    frame.is_wrapper = frame.is_system && dwarf_hasattr_integrate(die, DW_AT_artificial);
    dwarf_decl_line(die, &frame.first_line);
    g_hash_table_insert(frames->named, die->addr, g_memdup2(&frame, sizeof frame));
    return frame;
}

static void add_frame(Frames *frames, Dwarf_Die *die, GArray *chain)
{
    const InlineFrame frame = describe(frames, die);
    if (frame.name)
        g_array_append_val(chain, frame);
}

// NOLINTNEXTLINE(misc-no-recursion)
static gboolean descend(Frames *frames, Dwarf_Die *parent, guint64 address, GArray *chain)
{
    children_for_each (die, parent) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            add_frame(frames, &die, chain);
            descend(frames, &die, address, chain);
            return TRUE;
        }
        // A block's own ranges may be missing, or fall short of the calls in it.
        if (tag == DW_TAG_lexical_block && descend(frames, &die, address, chain))
            return TRUE;
    }
    return FALSE;
}

gboolean frames_cover(const Frames *frames, guint64 address)
{
    return spans_find(frames->units, address) != NULL;
}

GArray *frames_chain(Frames *frames, guint64 address)
{
    GArray *chain = g_array_new(FALSE, FALSE, sizeof(InlineFrame));
    Scope *unit = spans_find(frames->units, address);
    Scope *function = unit ? spans_find(functions_of(frames, &unit->die), address) : NULL;
    if (function)
        add_frame(frames, &function->die, chain);
    if (chain->len)
        descend(frames, &function->die, address, chain);
    return chain;
}

// Adds the Scopes of the functions below `parent`, inlined or not, whose names start with one of
// `prefixes`. Spelling every name in full would take long.
// NOLINTNEXTLINE(misc-no-recursion)
static void find_scopes(Dwarf_Die *parent, char *const *prefixes, GArray *scopes)
{
    children_for_each (die, parent) {
        const int tag = dwarf_tag(&die);
        const gboolean is_code =
            (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges));
        const char *name = is_code ? die_string(&die, DW_AT_name) : NULL;
        char *const *prefix = prefixes;
        while (name && *prefix && !g_str_has_prefix(name, *prefix))
            prefix++;
        if (name && *prefix)
            add_ranges(scopes, &die);
        find_scopes(&die, prefixes, scopes);
    }
}

GArray *frames_find_code(Frames *frames, const GArray *functions)
{
    g_auto(GStrv) bare = NULL;
    array_for_each (const SourceFunction, function, functions)
        words_take(&bare, name_bare(function->name));
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    array_for_each (Scope, unit, frames->units) {
        Dwarf_Die whole = half_of(&unit->die, DW_UT_split_compile);
        if (bare && g_hash_table_add(seen, whole.addr))
            find_scopes(&whole, bare, scopes);
    }
    spans_sort(scopes);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(FunctionSpan));
    array_for_each (Scope, scope, scopes) {
        const InlineFrame function = describe(frames, &scope->die);
        array_for_each (const SourceFunction, wanted, functions)
            if (function.name == wanted->name && (!wanted->file || function.file == wanted->file))
                g_array_append_vals(found, &(FunctionSpan){scope->span, wanted_index}, 1);
    }
    return found;
}

SourceLine frames_line(Frames *frames, guint64 address)
{
    Scope *unit = spans_find(frames->units, address);
    Dwarf_Line *entry = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
    const char *name = entry ? dwarf_linesrc(entry, NULL, NULL) : NULL;
    SourceLine place = {.file = name ? spell_file(frames, &unit->die, name) : NULL};
    dwarf_lineno(entry, &place.line);
    dwarf_linediscriminator(entry, &place.discriminator);
    return place;
}
