#include "runners/binary/object.h"

#include "matrix/pattern.h"
#include "runners/binary/names.h"

#include <string.h>

// Only the linker's map still tells which code the compiler set aside as never run.
static GArray *read_cold_spans(const char *link_map)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autofree char *text = NULL;
    if (!link_map || !g_file_get_contents(link_map, &text, NULL, NULL))
        return spans;
    g_autoptr(GPtrArray) sections =
        pattern_all("(?|^ \\.text\\.unlikely\\S*\\s+0x(\\w+) +0x(\\w+)" // GNU ld and gold
                    "|^ +(\\w+) +\\w+ +(\\w+) +\\d+ .*:\\(\\.text\\.(?:unlikely|split))", // LLD
                    text);
    for (guint i = 0; i < sections->len; i++) {
        char *const *section = sections->pdata[i];
        Span span = {g_ascii_strtoull(section[1], NULL, 16), 0};
        span.end = span.start + g_ascii_strtoull(section[2], NULL, 16);
        if (span.start && span.end > span.start)
            g_array_append_val(spans, span);
    }
    spans_sort(spans);
    return spans;
}

static gboolean is_exe(const Program *program, const char *path)
{
    g_autofree char *real = realpath(program->exe, NULL);
    return g_strcmp0(path, real) == 0;
}

gboolean program_owns(const Program *program, const char *path)
{
    g_autofree char *tree = program->tree ? realpath(program->tree, NULL) : NULL;
    return is_exe(program, path) || (tree && g_str_has_prefix(path, tree));
}

Object *object_open(const char *path, const Program *program)
{
    g_autofree char *name = g_path_get_basename(path);
    Object *object = g_new0(Object, 1);
    *object = (Object){.name = g_intern_string(name),
                       .is_program = program_owns(program, path),
                       .image = *path == '/' ? image_open(path) : NULL,
                       .cold = read_cold_spans(is_exe(program, path) ? program->link_map : NULL)};
    object->frames = object->image ? frames_open(object->image, program->root) : NULL;
    return object;
}

void object_close(Object *object)
{
    g_clear_pointer(&object->frames, frames_free);
    g_clear_pointer(&object->image, image_free);
    g_array_unref(object->cold);
    g_free(object);
}

guint64 object_locate(Object *object, guint64 offset, const Symbol **symbol)
{
    const guint64 address = object->image ? image_address(object->image, offset) : 0;
    *symbol = object->image ? spans_find(image_symbols(object->image), address) : NULL;
    return address;
}

static const char *intern_readable(const char *symbol)
{
    g_autofree char *readable = name_readable(symbol);
    return g_intern_string(readable);
}

// Samples without a symbol say so: giving them to the nearest one would invent a hot function.
static const char *name_gap(const Object *object, guint64 address)
{
    if (*object->name == '[')
        return object->name;
    const char *section = object->image ? image_section_at(object->image, address) : NULL;
    if (section && g_str_has_prefix(section, ".plt"))
        return g_intern_static_string("[plt]");
    g_autofree char *name =
        g_strdup_printf("[unnamed in %s]", object->is_program ? "the program" : object->name);
    return g_intern_string(name);
}

ProfileRow object_describe(Object *object, const Symbol *symbol, guint64 address)
{
    ProfileRow row = {.object = object->name, .in_program = object->is_program};
    if (!symbol) {
        row.symbol = row.host = row.function = name_gap(object, address);
        return row;
    }
    g_autofree char *origin = name_origin(symbol->name);
    row.symbol = intern_readable(symbol->name);
    row.cold = name_is_cold_part(symbol->name) || spans_find(object->cold, address);
    SourceFunction host = {0}, innermost = {0};
    if (!object->frames || !frames_find(object->frames, address, &host, &innermost))
        host = innermost = (SourceFunction){intern_readable(origin), NULL};
    row.host = host.name;
    row.host_file = host.file;
    row.function = innermost.name;
    row.file = innermost.file;
    row.inlined = innermost.name != host.name || innermost.file != host.file;
    return row;
}
