#include "runners/binary/disassembly.h"

#include "matrix/pattern.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

#define LEAST_SHARE 0.002
enum {
    // Starting objdump costs about as much as reading this much code.
    BYTES_PER_START = 16384,
    // An interpreter's loop can be 100 kB of mostly idle code.
    LONGEST_WHOLE_SYMBOL = 8192,
    BYTES_AROUND_SAMPLE = 96,
    LONGEST_TEXT = 120,
};

typedef struct {
    Object *object;
    const char *path, *root;
    GHashTable *samples; // by address
    GHashTable *sources; // a file's interned name to its lines
    GArray *rows;
    const char *architecture;
} Listing;

static guint samples_at(const Listing *listing, guint64 address)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(listing->samples, GSIZE_TO_POINTER(address)));
}

static const char *intern_short(const char *text)
{
    g_autofree char *spaced = g_strstrip(g_strdelimit(g_strndup(text, LONGEST_TEXT), "\t", ' '));
    return g_intern_string(spaced);
}

static const char *source_line(const Listing *listing, const char *file, int line)
{
    GPtrArray *lines = g_hash_table_lookup(listing->sources, file);
    if (!lines) {
        g_autofree char *path = g_canonicalize_filename(file, listing->root);
        g_autofree char *text =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_text(path) : g_strdup("");
        g_autofree char **split = g_strsplit(text, "\n", -1);
        lines = g_ptr_array_new_with_free_func(g_free);
        for (char **each = split; *each; each++)
            g_ptr_array_add(lines, *each);
        g_hash_table_insert(listing->sources, (gpointer)file, lines);
    }
    return line > 0 && (guint)line <= lines->len ? intern_short(lines->pdata[line - 1]) : NULL;
}

static gboolean is_worth_keeping(const Listing *listing, const Symbol *symbol, guint64 address)
{
    if (symbol->span.end - symbol->span.start <= LONGEST_WHOLE_SYMBOL)
        return TRUE;
    for (guint64 near = address - BYTES_AROUND_SAMPLE; near != address + BYTES_AROUND_SAMPLE;
         near++)
        if (samples_at(listing, near))
            return TRUE;
    return FALSE;
}

static void add_instruction(Listing *listing, const Symbol *symbol, Span span, const char *text)
{
    const ProfileRow place = object_describe(listing->object, symbol, span.start);
    Instruction row = {.symbol = place.symbol,
                       .symbol_start = (gint64)symbol->span.start,
                       .symbol_bytes = (gint64)(symbol->span.end - symbol->span.start),
                       .host = place.host,
                       .function = place.function,
                       .file = place.file,
                       .address = (gint64)span.start,
                       .bytes = (int)(span.end - span.start),
                       .text = intern_short(text),
                       .samples = samples_at(listing, span.start)};
    if (listing->object->frames &&
        frames_line(listing->object->frames, span.start, &row.line_file, &row.line))
        row.source = source_line(listing, row.line_file, row.line);
    g_array_append_val(listing->rows, row);
}

static void disassemble_range(Listing *listing, const GArray *hot, Span range)
{
    g_autofree char *start = g_strdup_printf("--start-address=%" G_GUINT64_FORMAT, range.start);
    g_autofree char *stop = g_strdup_printf("--stop-address=%" G_GUINT64_FORMAT, range.end);
    g_autofree char *text = child_query(
        (const char *[]){"objdump", "-dC", "--no-show-raw-insn", start, stop, listing->path, NULL},
        NULL);
    g_autofree char *format = pattern_capture("file format (\\S+)$", text);
    if (format)
        listing->architecture = g_intern_string(format);

    g_autoptr(GPtrArray) lines = pattern_all("^ *([0-9a-f]+):[ ]*\t(.*)$", text);
    for (guint i = 0; i < lines->len; i++) {
        char *const *line = lines->pdata[i];
        const guint64 address = g_ascii_strtoull(line[1], NULL, 16);
        const guint64 next = i + 1 < lines->len
                                 ? g_ascii_strtoull(((char **)lines->pdata[i + 1])[1], NULL, 16)
                                 : range.end;
        const Symbol *symbol = spans_find(hot, address);
        if (symbol && is_worth_keeping(listing, symbol, address))
            add_instruction(listing, symbol, (Span){address, MIN(next, symbol->span.end)}, line[2]);
    }
}

// Symbol, by address. It also fills the listing's samples.
static GArray *find_hot_symbols(Listing *listing, const Hit *hits, guint count,
                                double least_samples)
{
    GArray *hot = g_array_new(FALSE, FALSE, sizeof(Symbol));
    const Symbol *current = NULL;
    guint samples = 0;
    for (const Hit *hit = hits; hit < hits + count; hit++) {
        const Symbol *symbol = NULL;
        const guint64 address = object_locate(listing->object, hit->offset, &symbol);
        g_hash_table_insert(listing->samples, GSIZE_TO_POINTER(address),
                            GUINT_TO_POINTER(hit->samples));
        samples = symbol == current ? samples : 0;
        current = symbol;
        if (symbol && samples < least_samples && samples + hit->samples >= least_samples)
            g_array_append_vals(hot, symbol, 1);
        samples += hit->samples;
    }
    spans_sort(hot);
    return hot;
}

static void disassemble_object(Listing *listing, const Hit *hits, guint count, double least_samples)
{
    g_hash_table_remove_all(listing->samples);
    g_autoptr(GArray) hot = find_hot_symbols(listing, hits, count, least_samples);
    for (guint i = 0; i < hot->len;) {
        Span range = g_array_index(hot, Symbol, i).span;
        while (++i < hot->len &&
               g_array_index(hot, Symbol, i).span.start < range.end + BYTES_PER_START)
            range.end = g_array_index(hot, Symbol, i).span.end;
        disassemble_range(listing, hot, range);
    }
}

GArray *disassemble_hits(const GArray *hits, const Program *program, const char **architecture)
{
    g_autoptr(GHashTable) samples = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Listing listing = {.root = program->root,
                       .samples = samples,
                       .sources = sources,
                       .rows = g_array_new(FALSE, FALSE, sizeof(Instruction))};
    double total = 0;
    for (guint i = 0; i < hits->len; i++)
        total += g_array_index(hits, Hit, i).samples;

    for (guint first = 0, end = 0; first < hits->len; first = end) {
        listing.path = g_array_index(hits, Hit, first).path;
        while (end < hits->len && g_array_index(hits, Hit, end).path == listing.path)
            end++;
        if (!program_owns(program, listing.path))
            continue;
        g_autoptr(Object) object = object_open(listing.path, program);
        listing.object = object;
        disassemble_object(&listing, &g_array_index(hits, Hit, first), end - first,
                           LEAST_SHARE * total);
    }
    *architecture = listing.architecture;
    return listing.rows;
}
