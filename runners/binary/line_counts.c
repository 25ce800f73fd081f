#include "runners/binary/line_counts.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/binary/objdump.h"

// Counts are whole numbers, and a block may have far fewer samples than instructions.
enum { COUNTS_PER_SAMPLE = 1000, LARGEST_OFFSET = 0xffff };

Body *body_new(void)
{
    return NEW(Body, .lines = g_ptr_array_new_with_free_func((GDestroyNotify)body_free),
               .inlined = g_ptr_array_new_with_free_func((GDestroyNotify)body_free));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
guint64 body_total(const Body *body)
{
    guint64 total = 0;
    pointers_for_each (const Body, line, body->lines)
        total += line->count;
    pointers_for_each (const Body, callee, body->inlined)
        total += body_total(callee);
    return total;
}

// The one among `bodies` with the symbol and place of `wanted`, which is added if need be.
static Body *enter(GPtrArray *bodies, Body wanted)
{
    pointers_for_each (Body, body, bodies)
        if (body->symbol == wanted.symbol && body->offset == wanted.offset &&
            body->discriminator == wanted.discriminator)
            return body;
    Body *body = body_new();
    *body =
        (Body){wanted.symbol, wanted.offset, wanted.discriminator, 0, body->lines, body->inlined};
    g_ptr_array_add(bodies, body);
    return body;
}

// LLVM packs several numbers into a discriminator, lowest first. A set bit stands for 0; else six
// more bits follow, or thirteen if the last of those is set.
static guint take_number(guint *packed)
{
    const gboolean is_zero = (*packed & 1) != 0;
    const guint bits = *packed >>= 1;
    if (is_zero)
        return 0;
    const gboolean is_long = (bits & 0x20) != 0;
    *packed >>= is_long ? 13 : 6;
    return (is_long ? bits >> 1 & 0xfe0 : 0) | (bits & 0x1f);
}

typedef struct {
    Object *object;
    GHashTable *samples;
    gboolean discriminates;
} Source;

// Its count is how many iterations one pass does, which an unrolled or vectorised loop packs
// second.
static Body place_in(const Source *source, const InlineFrame *caller, SourceLine at,
                     const char *symbol)
{
    guint packed = source->discriminates ? at.discriminator : 0;
    const guint discriminator = take_number(&packed), copies = take_number(&packed);
    return (Body){symbol, (guint)(at.line - caller->first_line) & LARGEST_OFFSET, discriminator,
                  .count = MAX(copies, 1)};
}

static void count_instruction(const Source *source, Body *body, guint64 address, guint64 count)
{
    const GArray *chain = object_chain(source->object, address);
    const InlineFrame *first = &g_array_index(chain, InlineFrame, 0),
                      *last = first + chain->len - 1;
    const SourceLine own = frames_line(source->object->frames, address);
    if (!last->symbol || !own.line)
        return;
    for (const InlineFrame *frame = first; frame < last; frame++)
        body = enter(body->inlined, place_in(source, frame, frame[1].call, frame[1].symbol));
    const Body place = place_in(source, last, own, NULL);
    Body *line = enter(body->lines, place);
    // A line has run as often as the busiest of its instructions.
    line->count = MAX(line->count, count * place.count);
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
    // Debug information leaves out the linker's name of some static C++ functions.
    const char *name = g_str_has_prefix(function->symbol, "_Z")
                           ? function->symbol
                           : word_intern(name_origin(symbol->name));
    Body *body = enter(program->inlined, (Body){.symbol = name});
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
        body->count += first == 0 ? MAX(count, 1) : 0;
        total += samples;
    }
    return total;
}

guint line_counts_add(Body *program, Object *object, GHashTable *samples, gboolean discriminates)
{
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    table_for_each (address, count, samples)
        g_hash_table_add(sampled, (gpointer)object_symbol(object, GPOINTER_TO_SIZE(address)));
    guint total = 0;
    if (object->frames)
        array_for_each (const Symbol, symbol, image_symbols(object->image))
            if (g_hash_table_contains(sampled, symbol))
                total += count_function(&(Source){object, samples, discriminates}, program, symbol);
    return total;
}
