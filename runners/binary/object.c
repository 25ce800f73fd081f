#include "runners/binary/object.h"

#include "matrix/pattern.h"
#include "matrix/suffixes.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/process/folder.h"

#include <string.h>

// Only the linker's map still tells which code the compiler set aside as never run.
static GArray *read_cold_spans(const char *link_map)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autofree char *text = link_map ? file_read_text(link_map) : NULL;
    matches_for_each (section,
                      "(?|^ \\.text\\.unlikely\\S*\\s+0x(\\w+) +0x(\\w+)" // GNU ld and gold
                      "|^ +(\\w+) +\\w+ +(\\w+) +\\d+ .*:\\(\\.text\\.(?:unlikely|split))", // LLD
                      text) {
        Span span = {g_ascii_strtoull(section[1], NULL, 16), 0};
        span.end = span.start + g_ascii_strtoull(section[2], NULL, 16);
        if (span.start && span.end > span.start)
            g_array_append_val(spans, span);
    }
    spans_sort(spans);
    return spans;
}

// A shared library that is neither the system's nor a compiler's.
static gboolean is_own_library(const char *path)
{
    static const char foreign[] =
        "^/(usr|lib(32|64)?|nix|gnu|snap)/|/(ld-[^/]*|lib(c|m|mvec|dl|rt|pthread|gcc_s|atomic|"
        "stdc\\+\\+|c\\+\\+(abi)?|unwind|[gi]?omp5?|gfortran|quadmath|(a|l|t|ub)san|clang_rt[^/]*))"
        "\\.so[.\\d]*$";
    return pattern_matches("^/.*\\.so(\\.[^/]*)?$", path) && !pattern_matches(foreign, path);
}

// `path` is as the kernel gives it, without links.
Object *object_open(const char *path, const Program *program)
{
    g_autofree char *exe = realpath(program->exe, NULL);
    g_autofree char *tree = program->tree ? realpath(program->tree, NULL) : NULL;
    const gboolean is_exe = g_strcmp0(path, exe) == 0;
    Image *image = *path == '/' ? image_open(path) : NULL;
    const char *link_map = is_exe ? program->link_map : NULL;
    return NEW(Object, .path = g_intern_string(path),
               .name = word_intern(g_path_get_basename(path)),
               .is_program = is_exe || (tree && path_within(path, tree)) || is_own_library(path),
               .is_static = image && is_exe && !image_has_section(image, ".interp"), .image = image,
               .frames = image ? frames_open(image, program->root) : NULL,
               .cold = read_cold_spans(link_map),
               .chains = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref));
}

const Linkage *object_linkage(Object *object)
{
    if (!object->linkage)
        object->linkage = linkage_new(object->image);
    return object->linkage;
}

guint64 object_address(const Object *object, guint64 offset)
{
    return object->image ? image_address(object->image, offset) : 0;
}

const Symbol *object_symbol(Object *object, guint64 address)
{
    return object->image ? spans_find(image_symbols(object->image), address) : NULL;
}

gboolean object_is_own_code(Object *object, guint64 address)
{
    const Symbol *symbol = object->is_program ? object_symbol(object, address) : NULL;
    if (!symbol || strcmp(symbol->name, "_start") == 0)
        return FALSE;
    // The compiler's helpers, such as __udivti3, have reserved names, and sources that are not
    // here.
    if (g_str_has_prefix(symbol->name, "__") && !strstr(symbol->name, "_MOD_")) {
        const char *file = g_array_index(object_chain(object, address), InlineFrame, 0).file;
        return file && !strstr(file, "libgcc/");
    }
    return !object->is_static || !object->frames || frames_cover(object->frames, address);
}

// Samples without a symbol say so: giving them to the nearest one would invent a hot function.
static const char *name_gap(const Object *object, guint64 address)
{
    if (*object->name == '[')
        return object->name;
    if (object->image && image_is_stub(object->image, address))
        return g_intern_string("[plt]");
    return word_intern(
        g_strdup_printf("[unnamed in %s]", object->is_program ? "the program" : object->name));
}

const GArray *object_chain(Object *object, guint64 address)
{
    GArray *chain = g_hash_table_lookup(object->chains, GSIZE_TO_POINTER(address));
    if (chain)
        return chain;
    const Symbol *symbol = object_symbol(object, address);
    chain = symbol && object->frames ? frames_chain(object->frames, address)
                                     : g_array_new(FALSE, FALSE, sizeof(InlineFrame));
    if (chain->len == 0) {
        g_autofree char *origin = symbol ? name_origin(symbol->name) : NULL;
        const char *name = origin ? word_intern(name_readable(origin)) : name_gap(object, address);
        g_array_append_vals(chain, &(InlineFrame){.name = name}, 1);
    }
    g_hash_table_insert(object->chains, GSIZE_TO_POINTER(address), chain);
    return chain;
}

guint chain_owner(const GArray *chain, gboolean calls_out)
{
    guint owner = chain->len - 1;
    while (owner > 0 && g_array_index(chain, InlineFrame, owner).is_wrapper)
        owner--;
    for (guint i = owner + 1; calls_out && i-- > 0;)
        if (!g_array_index(chain, InlineFrame, i).is_system)
            return i;
    return owner;
}

gboolean object_line(Object *object, guint64 address, gboolean calls_out, const char **file,
                     int *line)
{
    const GArray *chain = object_chain(object, address);
    const guint inner = chain_owner(chain, calls_out) + 1;
    SourceLine place = {0};
    if (inner < chain->len)
        place = g_array_index(chain, InlineFrame, inner).call;
    else if (object->frames)
        place = frames_line(object->frames, address);
    *file = place.file;
    *line = place.line;
    return *file != NULL;
}

// What BOLT splits off is only moved, and was not compiled as cold.
static gboolean is_cold_part(const Object *object, const Symbol *symbol)
{
    if (!symbol_has_suffix(symbol->name, SUFFIX_COLD))
        return FALSE;
    g_autofree char *compiled = pattern_replace("\\.cold\\.0$", symbol->name, "");
    return symbol_has_suffix(compiled, SUFFIX_COLD) ||
           !image_has_section(object->image, ".note.bolt_info");
}

ProfileRow object_describe(Object *object, guint64 address, gboolean calls_out)
{
    const Symbol *symbol = object_symbol(object, address);
    const GArray *chain = object_chain(object, address);
    const InlineFrame host = g_array_index(chain, InlineFrame, 0),
                      innermost = g_array_index(chain, InlineFrame, chain_owner(chain, calls_out));
    return (ProfileRow){
        .object = object->name,
        .symbol = symbol ? word_intern(name_readable(symbol->name)) : host.name,
        .host = host.name,
        .host_file = host.file,
        .function = innermost.name,
        .file = innermost.file,
        .in_program = object->is_program,
        .inlined = innermost.name != host.name || innermost.file != host.file,
        .cold = symbol && (is_cold_part(object, symbol) || spans_find(object->cold, address))};
}
