#include "runners/binary/disassembly.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "runners/binary/names.h"
#include "runners/binary/objdump.h"
#include "runners/process/folder.h"

#include <string.h>

// Of the samples, and of the executed instructions, for a symbol to be listed.
#define LEAST_SHARE 0.002
#define LEAST_COUNTED_SHARE 0.0001
enum {
    // Starting objdump costs about as much as reading this much code.
    BYTES_PER_START = 16384,
    // An interpreter's loop can be 100 kB of mostly idle code.
    LONGEST_WHOLE_SYMBOL = 8192,
    BYTES_AROUND_SAMPLE = 96,
    // A function that drew no samples may be inlined in hundreds of places.
    MOST_COLD_SYMBOLS = 4,
    LONGEST_TEXT = 120,
};

// Of one object.
typedef struct {
    Object *object;
    const char *root;
    GArray *addresses;   // AddressSamples, by address
    GHashTable *chosen;  // Symbol
    GArray *cold_code;   // Span: kept though no sample is near
    GHashTable *counts;  // as in callgrind.h; or NULL
    gboolean whole;      // however long a symbol is
    GHashTable *sources; // a file's interned name to its lines
    GArray *rows;
    const char **architecture;
} Listing;

static Listing listing_new(const char *path, const Program *program, GArray *rows,
                           const char **architecture)
{
    return (Listing){.object = object_open(path, program),
                     .root = program->root,
                     .addresses = g_array_new(FALSE, FALSE, sizeof(AddressSamples)),
                     .chosen = g_hash_table_new(NULL, NULL),
                     .cold_code = g_array_new(FALSE, FALSE, sizeof(Span)),
                     .sources =
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                     .rows = rows,
                     .architecture = architecture};
}

DEFINE_CLEAR(Listing, listing_clear, (object, object_close), addresses, chosen, cold_code, sources)

static AddressSamples samples_in(const Listing *listing, Span span)
{
    const GArray *addresses = listing->addresses;
    const AddressSamples *all = (const void *)addresses->data;
    guint first = 0;
    for (guint end = addresses->len; first < end;) {
        const guint middle = (first + end) / 2;
        if (all[middle].address < span.start)
            first = middle + 1;
        else
            end = middle;
    }
    AddressSamples sum = {0};
    for (guint i = first; i < addresses->len && all[i].address < span.end; i++) {
        sum.samples += all[i].samples;
        sum.callee_samples += all[i].callee_samples;
    }
    return sum;
}

static guint all_samples_in(const Listing *listing, Span span)
{
    const AddressSamples sum = samples_in(listing, span);
    return sum.samples + sum.callee_samples;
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
    return listing->whole || symbol->span.end - symbol->span.start <= LONGEST_WHOLE_SYMBOL ||
           all_samples_in(listing,
                          (Span){address - BYTES_AROUND_SAMPLE, address + BYTES_AROUND_SAMPLE}) ||
           spans_find(listing->cold_code, address) ||
           (listing->counts && g_hash_table_contains(listing->counts, GSIZE_TO_POINTER(address)));
}

static void add_instruction(Listing *listing, const Symbol *symbol, const Decoded *decoded)
{
    const Span span = {decoded->span.start, MIN(decoded->span.end, symbol->span.end)};
    const AddressSamples sum = samples_in(listing, span);
    const gboolean calls_out =
        decoded->is_branch &&
        (sum.callee_samples > sum.samples || (decoded->target && strchr(decoded->target, '@')));
    const ProfileRow place = object_describe(listing->object, span.start, calls_out);
    Instruction row = {.object = place.object,
                       .symbol = place.symbol,
                       .symbol_start = (gint64)symbol->span.start,
                       .symbol_bytes = (gint64)(symbol->span.end - symbol->span.start),
                       .host = place.host,
                       .function = place.function,
                       .file = place.file,
                       .address = (gint64)span.start,
                       .bytes = (int)(span.end - span.start),
                       .text = intern_short(decoded->text),
                       .target = decoded->target,
                       .samples = sum.samples,
                       .callee_samples = sum.callee_samples};
    if (listing->counts) {
        const AddressCounts *counts = address_counts_at(listing->counts, span.start);
        row.executed = counts->executed;
        row.taken = counts->taken;
        row.missed = counts->missed;
    }
    if (object_line(listing->object, span.start, calls_out, &row.line_file, &row.line))
        row.source = source_line(listing, row.line_file, row.line);
    g_array_append_val(listing->rows, row);
}

static void list_range(Listing *listing, Span range)
{
    g_autoptr(GArray) decoded = objdump_range(listing->object, range, listing->architecture);
    array_for_each (const Decoded, each, decoded) {
        const Symbol *symbol = object_symbol(listing->object, each->span.start);
        if (symbol && g_hash_table_contains(listing->chosen, symbol) &&
            is_worth_keeping(listing, symbol, each->span.start))
            add_instruction(listing, symbol, each);
    }
}

static void list_chosen(Listing *listing)
{
    Span range = {0};
    GElf_Shdr section = {0};
    array_for_each (const Symbol, symbol, image_symbols(listing->object->image)) {
        if (!g_hash_table_contains(listing->chosen, symbol))
            continue;
        if (symbol->span.start >=
            MIN(range.end + BYTES_PER_START, section.sh_addr + section.sh_size)) {
            if (range.end)
                list_range(listing, range);
            range.start = symbol->span.start;
            image_section_at(listing->object->image, range.start, &section);
        }
        range.end = symbol->span.end;
    }
    if (range.end)
        list_range(listing, range);
}

static void choose(Listing *listing, guint64 address)
{
    g_hash_table_add(listing->chosen, (gpointer)object_symbol(listing->object, address));
}

// Needs no debug information.
static void choose_by_symbol(Listing *listing, const GArray *functions)
{
    if (functions->len == 0)
        return;
    array_for_each (const Symbol, symbol, image_symbols(listing->object->image)) {
        g_autofree char *origin = name_origin(symbol->name);
        g_autofree char *readable = name_readable(origin);
        array_for_each (const SourceFunction, function, functions) {
            const char *name = function->name;
            if (strcmp(name, readable) == 0 || strcmp(name, origin) == 0 ||
                strcmp(name, symbol->name) == 0)
                choose(listing, symbol->span.start);
        }
    }
}

static void choose_by_source(Listing *listing, const GArray *functions, guint most_symbols)
{
    g_autoptr(GArray) found = frames_find_code(listing->object->frames, functions);
    g_autofree guint *counts = g_new0(guint, functions->len);
    array_for_each (const FunctionSpan, code, found) {
        const Symbol *symbol = object_symbol(listing->object, code->span.start);
        if (!g_hash_table_contains(listing->chosen, symbol) &&
            counts[code->function]++ >= most_symbols)
            continue;
        choose(listing, code->span.start);
        if (!spans_find(listing->cold_code, code->span.start))
            g_array_append_val(listing->cold_code, code->span);
    }
}

SORT_KEY(by_address, AddressSamples, item->address, RISING)

static gboolean is_function(const SourceFunction *wanted, const char *name, const char *file)
{
    return name == wanted->name && (!wanted->file || !file || file == wanted->file);
}

// The symbols that are hot, and those with most of each function's samples.
static void choose_sampled(Listing *listing, const Profile *profile, const GArray *also)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    array_for_each (const SourceFunction, function, also) {
        const ProfileRow *best = NULL;
        array_for_each (const ProfileRow, row, profile->rows)
            if (is_function(function, row->function, row->file) &&
                (!best || row->samples > best->samples))
                best = row;
        if (best && best->object == listing->object->name)
            g_hash_table_add(wanted, (gpointer)best->symbol);
    }
    const Symbol *last = NULL;
    array_for_each (const AddressSamples, samples, listing->addresses) {
        const guint64 address = samples->address;
        const Symbol *symbol = object_symbol(listing->object, address);
        if (symbol && symbol != last &&
            (all_samples_in(listing, symbol->span) >= LEAST_SHARE * profile->samples ||
             g_hash_table_contains(wanted,
                                   object_describe(listing->object, address, FALSE).symbol)))
            choose(listing, address);
        last = symbol;
    }
}

// Those whose samples are too few to show where all of their code is.
static GArray *find_cold(const Profile *profile, const GArray *functions)
{
    GArray *cold = g_array_new(FALSE, FALSE, sizeof(SourceFunction));
    array_for_each (const SourceFunction, function, functions) {
        double samples = 0;
        array_for_each (const ProfileRow, row, profile->rows)
            if (is_function(function, row->function, row->file) ||
                is_function(function, row->host, row->host_file))
                samples += (double)row->samples;
        if (samples < LEAST_SHARE * profile->samples)
            g_array_append_vals(cold, function, 1);
    }
    return cold;
}

GArray *disassemble_profile(const Profile *profile, const Program *program, const GArray *also,
                            const char **architecture)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GArray) cold = find_cold(profile, also);
    pointers_for_each (const char, path, profile->paths) {
        g_auto(Listing) listing = listing_new(path, program, rows, architecture);
        array_for_each (const AddressSamples, samples, profile->addresses)
            if (samples->path == listing.object->path)
                g_array_append_vals(listing.addresses, samples, 1);
        g_array_sort(listing.addresses, by_address);
        choose_sampled(&listing, profile, also);
        if (listing.object->frames)
            choose_by_source(&listing, cold, MOST_COLD_SYMBOLS);
        else if (listing.object->image)
            choose_by_symbol(&listing, cold);
        if (listing.object->image)
            list_chosen(&listing);
    }
    return rows;
}

static void choose_executed(Listing *listing)
{
    g_autoptr(GHashTable) by_symbol = address_counts_new();
    double all = 0;
    table_for_each (address, counts, listing->counts) {
        const Symbol *symbol = object_symbol(listing->object, GPOINTER_TO_SIZE(address));
        all += (double)((const AddressCounts *)counts)->executed;
        if (symbol)
            address_counts_at(by_symbol, symbol->span.start)->executed +=
                ((const AddressCounts *)counts)->executed;
    }
    table_for_each (start, counts, by_symbol)
        if ((double)((const AddressCounts *)counts)->executed >= LEAST_COUNTED_SHARE * all &&
            object_is_own_code(listing->object, GPOINTER_TO_SIZE(start)))
            choose(listing, GPOINTER_TO_SIZE(start));
}

void disassemble_counted(GArray *rows, const char *path, const Program *program,
                         const GArray *sampled, GHashTable *counts)
{
    const char *architecture = NULL;
    g_autofree char *real = realpath(path, NULL);
    g_auto(Listing) listing = listing_new(real ? real : path, program, rows, &architecture);
    listing.counts = counts;
    array_for_each (const Instruction, row, sampled) {
        if (row->object != listing.object->name)
            continue;
        const AddressSamples samples = {path, (guint64)row->address, (guint)row->samples,
                                        (guint)row->callee_samples};
        g_array_append_val(listing.addresses, samples);
        address_counts_at(counts, samples.address);
        choose(&listing, samples.address);
    }
    choose_executed(&listing);
    list_chosen(&listing);
}

GArray *disassemble_functions(const char *path, const char *root, const char *const *names,
                              const char **architecture)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(SourceFunction));
    for (; *names; names++)
        g_array_append_vals(functions, &(SourceFunction){g_intern_string(*names), NULL}, 1);
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_auto(Listing) listing =
        listing_new(whole_path, &(Program){.exe = path, .root = root}, rows, architecture);
    listing.whole = TRUE;
    if (listing.object->frames)
        choose_by_source(&listing, functions, G_MAXUINT);
    if (listing.object->image) {
        choose_by_symbol(&listing, functions);
        list_chosen(&listing);
    }
    return rows;
}
