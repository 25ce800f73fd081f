#include "runners/binary/symbolizer.h"

#include "runners/binary/frames.h"
#include "runners/binary/names.h"

#include <string.h>

typedef struct {
    const char *name; // interned
    gboolean is_program;
    Image *image;   // NULL for the kernel and the like
    Frames *frames; // NULL without debug information
    GArray *cold;   // Span
    GHashTable *sampled_origins;
} Object;

typedef struct {
    GArray *rows;
    GHashTable *index; // a row's identity to its position, plus one
} Profile;

// Only the linker's map still tells which code the compiler set aside as never run.
static GArray *read_cold_spans(const char *link_map)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autofree char *text = NULL;
    if (!link_map || !g_file_get_contents(link_map, &text, NULL, NULL))
        return spans;
    g_autoptr(GRegex) regex =
        g_regex_new("(?|^ \\.text\\.unlikely\\S*\\s+0x(\\w+) +0x(\\w+)" // GNU ld and gold
                    "|^ +(\\w+) +\\w+ +(\\w+) +\\d+ .*:\\(\\.text\\.(?:unlikely|split))", // LLD
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *start = g_match_info_fetch(match, 1);
        g_autofree char *size = g_match_info_fetch(match, 2);
        Span span = {g_ascii_strtoull(start, NULL, 16), 0};
        span.end = span.start + g_ascii_strtoull(size, NULL, 16);
        if (span.start && span.end > span.start)
            g_array_append_val(spans, span);
    }
    spans_sort(spans);
    return spans;
}

static Object object_open(const char *path, const char *program, const char *link_map)
{
    g_autofree char *name = g_path_get_basename(path);
    Object object = {.name = g_intern_string(name),
                     .is_program = g_strcmp0(path, program) == 0,
                     .image = *path == '/' ? image_open(path) : NULL,
                     .sampled_origins =
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    object.frames = object.image ? frames_open(object.image) : NULL;
    object.cold = read_cold_spans(object.is_program ? link_map : NULL);
    return object;
}

static void object_close(Object *object)
{
    g_clear_pointer(&object->frames, frames_free);
    g_clear_pointer(&object->image, image_free);
    g_array_unref(object->cold);
    g_hash_table_unref(object->sampled_origins);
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

static ProfileRow describe(Object *object, const Symbol *symbol, guint64 address)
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

static void add_row(Profile *profile, const ProfileRow *row)
{
    char *identity = g_strdup_printf(
        "%p %p %p %p %p %d %d", (void *)row->object, (void *)row->symbol, (void *)row->host_file,
        (void *)row->function, (void *)row->file, row->cold, row->in_program);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(profile->index, identity));
    if (position)
        g_array_index(profile->rows, ProfileRow, position - 1).samples += row->samples;
    else
        position = g_array_append_vals(profile->rows, row, 1)->len;
    g_hash_table_insert(profile->index, identity, GUINT_TO_POINTER(position));
}

static void add_hit(Profile *profile, Object *object, const Hit *hit)
{
    const guint64 address = object->image ? image_address(object->image, hit->offset) : 0;
    const Symbol *symbol = object->image ? spans_find(image_symbols(object->image), address) : NULL;
    ProfileRow row = describe(object, symbol, address);
    row.samples = hit->samples;
    add_row(profile, &row);
    if (symbol && object->is_program)
        g_hash_table_add(object->sampled_origins, name_origin(symbol->name));
}

// A clone that drew no sample is still a clone.
static void add_other_bodies(Profile *profile, Object *object)
{
    if (g_hash_table_size(object->sampled_origins) == 0)
        return;
    const GArray *symbols = image_symbols(object->image);
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        g_autofree char *origin = name_origin(symbol->name);
        if (!g_hash_table_contains(object->sampled_origins, origin))
            continue;
        ProfileRow row = describe(object, symbol, symbol->span.start);
        row.function = row.host;
        row.file = row.host_file;
        row.inlined = FALSE;
        add_row(profile, &row);
    }
}

GArray *symbolize_hits(const GArray *hits, const char *program, const char *link_map)
{
    g_autofree char *real_program = realpath(program, NULL);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Profile profile = {g_array_new(FALSE, FALSE, sizeof(ProfileRow)), index};
    for (guint i = 0; i < hits->len;) {
        const char *path = g_array_index(hits, Hit, i).path;
        Object object = object_open(path, real_program, link_map);
        for (; i < hits->len && g_array_index(hits, Hit, i).path == path; i++)
            add_hit(&profile, &object, &g_array_index(hits, Hit, i));
        add_other_bodies(&profile, &object);
        object_close(&object);
    }
    return profile.rows;
}
