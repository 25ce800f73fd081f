#include "runners/binary/line_counts.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "runners/binary/names.h"
#include "runners/binary/objdump.h"

// Counts are whole numbers, and a block may have far fewer samples than instructions.
enum { COUNTS_PER_SAMPLE = 1000, LARGEST_OFFSET = 0xffff };

Body *body_new(void)
{
    const Body body = {.lines = g_array_new(FALSE, FALSE, sizeof(LineCount)),
                       .inlined = g_ptr_array_new_with_free_func((GDestroyNotify)body_free)};
    return g_memdup2(&body, sizeof body);
}

void body_free(Body *body)
{
    g_array_unref(body->lines);
    g_ptr_array_unref(body->inlined);
    g_free(body);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
guint64 body_total(const Body *body)
{
    guint64 total = 0;
    array_for_each (const LineCount, line, body->lines)
        total += line->count;
    for (guint i = 0; i < body->inlined->len; i++)
        total += body_total(body->inlined->pdata[i]);
    return total;
}

static gboolean same_place(const LineCount *a, const LineCount *b)
{
    return a->offset == b->offset && a->discriminator == b->discriminator;
}

static Body *body_within(Body *caller, const char *symbol, LineCount call)
{
    pointers_for_each (Body, body, caller->inlined)
        if (body->symbol == symbol && same_place(&body->call, &call))
            return body;
    Body *body = body_new();
    body->symbol = symbol;
    body->call = call;
    g_ptr_array_add(caller->inlined, body);
    return body;
}

// A line has run as often as the busiest of its instructions.
static void raise_line(Body *body, LineCount line)
{
    array_for_each (LineCount, known, body->lines) {
        if (same_place(known, &line)) {
            known->count = MAX(known->count, line.count);
            return;
        }
    }
    g_array_append_val(body->lines, line);
}

// LLVM packs several numbers into a discriminator, lowest first. A set bit stands for 0; else six
// more bits follow, or thirteen if the last of those is set.
static guint take_number(guint *packed)
{
    const guint bits = *packed >> 1;
    const gboolean is_zero = (*packed & 1) != 0, is_long = (bits & 0x20) != 0;
    *packed >>= is_zero ? 1 : is_long ? 14 : 7;
    return is_zero ? 0 : (is_long ? bits >> 1 & 0xfe0 : 0) | (bits & 0x1f);
}

// The second number says how many iterations one pass of an unrolled or vectorised loop does.
static LineCount place_in(const InlineFrame *function, int line, guint packed, guint64 count)
{
    const guint discriminator = take_number(&packed), copies = take_number(&packed);
    return (LineCount){(guint)(line - function->first_line) & LARGEST_OFFSET, discriminator,
                       count * MAX(copies, 1)};
}

typedef struct {
    Object *object;
    GHashTable *samples;
    gboolean discriminates;
} Source;

static void count_instruction(const Source *source, Body *body, guint64 address, guint64 count)
{
    const GArray *chain = object_chain(source->object, address);
    const InlineFrame *frame = &g_array_index(chain, InlineFrame, 0);
    const char *file = NULL;
    int line = 0;
    if (!frame[chain->len - 1].symbol ||
        !frames_line(source->object->frames, address, &file, &line) || !line)
        return;
    for (guint i = 1; i < chain->len; i++, frame++)
        body = body_within(body, frame[1].symbol,
                           place_in(frame, frame[1].call_line,
                                    source->discriminates ? frame[1].call_discriminator : 0, 0));
    const guint packed =
        source->discriminates ? frames_discriminator(source->object->frames, address) : 0;
    raise_line(body, place_in(frame, line, packed, count));
}

// The addresses at which a basic block starts: a jump's destination, and what follows a jump.
static GHashTable *find_block_starts(const GArray *code)
{
    GHashTable *starts = g_hash_table_new(NULL, NULL);
    array_for_each (const Decoded, instruction, code) {
        if (!globs_match("j* notrack?j* bnd?j* *ret ret* b[!a-z]* br[!a-z]* [ct]bz* [ct]bnz*",
                         instruction->text))
            continue;
        g_autofree char *destination = pattern_capture("\\b([0-9a-f]+) <", instruction->text);
        g_hash_table_add(starts, GSIZE_TO_POINTER(instruction->span.end));
        if (destination)
            g_hash_table_add(starts, GSIZE_TO_POINTER(g_ascii_strtoull(destination, NULL, 16)));
    }
    return starts;
}

// Debug information leaves out the linker's name of some static C++ functions.
static const char *name_function(const InlineFrame *function, const Symbol *symbol)
{
    g_autofree char *origin = name_origin(symbol->name);
    return g_str_has_prefix(function->symbol, "_Z") ? function->symbol : g_intern_string(origin);
}

// Samples measure time, and pile up on a few instructions. All those of a block run equally often,
// so each gets the block's mean.
static guint count_function(const Source *source, Body *program, const Symbol *symbol)
{
    const InlineFrame *function =
        &g_array_index(object_chain(source->object, symbol->span.start), InlineFrame, 0);
    if (!function->symbol)
        return 0;
    g_autoptr(GArray) code = objdump_range(source->object, symbol->span, &(const char *){NULL});
    g_autoptr(GHashTable) starts = find_block_starts(code);
    const Decoded *all = (const Decoded *)(void *)code->data;
    Body *body = body_within(program, name_function(function, symbol), (LineCount){0});
    guint total = 0;
    for (guint first = 0, end = 0; first < code->len; first = end) {
        guint samples = 0;
        do
            samples += GPOINTER_TO_UINT(
                g_hash_table_lookup(source->samples, GSIZE_TO_POINTER(all[end].span.start)));
        while (++end < code->len &&
               !g_hash_table_contains(starts, GSIZE_TO_POINTER(all[end].span.start)));
        const guint64 count = (guint64)samples * COUNTS_PER_SAMPLE / (end - first);
        for (guint i = first; i < end; i++)
            count_instruction(source, body, all[i].span.start, count);
        // It was entered at least once, whatever fell on its first block.
        body->call.count += first == 0 ? MAX(count, 1) : 0;
        total += samples;
    }
    return total;
}

guint line_counts_add(Body *program, Object *object, GHashTable *samples, gboolean discriminates)
{
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, samples);
    for (gpointer address; g_hash_table_iter_next(&each, &address, NULL);)
        g_hash_table_add(sampled, (gpointer)object_symbol(object, GPOINTER_TO_SIZE(address)));
    const GArray *symbols = object->frames ? image_symbols(object->image) : NULL;
    guint total = 0;
    for (guint i = 0; symbols && i < symbols->len; i++)
        if (g_hash_table_contains(sampled, &g_array_index(symbols, Symbol, i)))
            total += count_function(&(Source){object, samples, discriminates}, program,
                                    &g_array_index(symbols, Symbol, i));
    return total;
}
