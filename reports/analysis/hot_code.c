#include "reports/analysis/hot_code.h"

#include <string.h>

#define HOT_SHARE 0.9
// Less than this is a prologue or a stray move, not vector code.
#define LEAST_VECTOR_WEIGHT 0.02
// An interpreter is one great loop, which says nothing about the block that is hot.
enum { LONGEST_LOOP = 200 };

static const Architecture *const architectures[] = {&x86_64_architecture};

typedef struct {
    Region span;
    Region loop; // the smallest around it, else itself
    guint counts[TRAIT_COUNT], vector_bits;
} Block;

static gboolean is_own(const HotCode *code, const Instruction *row)
{
    return row->function == code->name && (!code->file || row->file == code->file);
}

static gint64 own_samples(const HotCode *code, guint first, guint last)
{
    gint64 samples = 0;
    for (guint i = first; i <= last; i++)
        samples += is_own(code, hot_code_row(code, i)) ? hot_code_row(code, i)->samples : 0;
    return samples;
}

static int compare_addresses(const void *address, const void *row)
{
    const gint64 x = *(const gint64 *)address, y = ((const Instruction *)row)->address;
    return (x > y) - (x < y);
}

// On every architecture objdump writes a jump's target as "1238 <f+0x18>", and a mere reference
// after "# ". Returns whether it is a jump, and in `target` where in the symbol to, or -1.
static gboolean find_jump(const HotCode *code, Region symbol, guint index, int *target)
{
    const char *text = hot_code_row(code, index)->text, *end = strstr(text, " <");
    *target = -1;
    if (!end || strstr(text, "# ") || g_str_has_prefix(text, "call") ||
        g_str_has_prefix(text, "bl "))
        return FALSE;
    while (end > text && g_ascii_isxdigit(end[-1]))
        end--;
    const gint64 address = g_ascii_strtoll(end, NULL, 16);
    const Instruction *found =
        bsearch(&address, hot_code_row(code, symbol.first), symbol.last - symbol.first + 1,
                sizeof *found, compare_addresses);
    *target = found ? (int)(found - hot_code_row(code, 0)) : -1;
    return TRUE;
}

static gboolean is_unbroken(const HotCode *code, guint first, guint last)
{
    for (guint i = first; i < last; i++)
        if (hot_code_row(code, i)->address + hot_code_row(code, i)->bytes !=
            hot_code_row(code, i + 1)->address)
            return FALSE;
    return TRUE;
}

// Marks where blocks start, by place in the symbol, and returns the loops as Regions.
static GArray *trace_jumps(const HotCode *code, Region symbol, const Traits *traits,
                           gboolean *starts)
{
    GArray *loops = g_array_new(FALSE, FALSE, sizeof(Region));
    for (guint i = symbol.first; i <= symbol.last; i++) {
        int target = -1;
        starts[i + 1 - symbol.first] |= find_jump(code, symbol, i, &target) ||
                                        traits[i - symbol.first].leaves || i == symbol.last ||
                                        !is_unbroken(code, i, i + 1);
        if (target < 0)
            continue;
        starts[(guint)target - symbol.first] = TRUE;
        // A jump back to a shared return is no loop.
        gboolean returns = FALSE;
        for (guint j = (guint)target; j < i && i - j < LONGEST_LOOP; j++)
            returns |= g_str_has_prefix(hot_code_row(code, j)->text, "ret");
        if ((guint)target <= i && i - (guint)target < LONGEST_LOOP && !returns &&
            is_unbroken(code, (guint)target, i))
            g_array_append_vals(loops, &(Region){(guint)target, i, 0, TRUE}, 1);
    }
    return loops;
}

static Block make_block(const HotCode *code, Region span, const Traits *traits, const GArray *loops)
{
    Block block = {.span = span, .loop = span};
    for (guint i = 0; i < loops->len; i++) {
        const Region loop = g_array_index(loops, Region, i);
        if (loop.first <= span.first && loop.last >= span.last &&
            (!block.loop.is_loop || loop.last - loop.first < block.loop.last - block.loop.first))
            block.loop = loop;
    }
    // Code that is merely inlined beside this function's is not held against it.
    for (guint i = span.first; i <= span.last; i++, traits++) {
        if (!is_own(code, hot_code_row(code, i)) && hot_code_row(code, i)->host != code->name)
            continue;
        for (guint trait = 0; trait < TRAIT_COUNT; trait++)
            block.counts[trait] += traits->mask >> trait & 1;
        block.vector_bits = MAX(block.vector_bits, traits->vector_bits);
    }
    return block;
}

static void add_blocks(const HotCode *code, Region symbol, const Architecture *architecture,
                       GArray *blocks)
{
    const guint count = symbol.last - symbol.first + 1;
    g_autofree Traits *traits = g_new0(Traits, count);
    g_autofree const char **texts = g_new0(const char *, count);
    for (guint i = 0; i < count; i++)
        texts[i] = hot_code_row(code, symbol.first + i)->text;
    if (architecture)
        architecture->read(texts, count, traits);

    g_autofree gboolean *starts = g_new0(gboolean, count + 1);
    g_autoptr(GArray) loops = trace_jumps(code, symbol, traits, starts);
    for (guint start = 0, end = 1; end <= count; end++) {
        if (!starts[end])
            continue;
        Region span = {symbol.first + start, symbol.first + end - 1, 0, FALSE};
        span.samples = own_samples(code, span.first, span.last);
        if (span.samples) {
            const Block block = make_block(code, span, traits + start, loops);
            g_array_append_val(blocks, block);
        }
        start = end;
    }
}

// A Block starts with a Region.
static int compare_heat(gconstpointer a, gconstpointer b)
{
    const Region *x = a, *y = b;
    return (x->samples < y->samples) - (x->samples > y->samples);
}

// Regions that overlap or touch read as one.
static void add_region(HotCode *code, Region region)
{
    for (guint i = code->regions->len; i-- > 0;) {
        const Region other = g_array_index(code->regions, Region, i);
        const guint slack = region.is_loop || other.is_loop ? 0 : 1;
        const Region both = {MIN(region.first, other.first), MAX(region.last, other.last), 0,
                             region.is_loop || other.is_loop};
        if (region.first > other.last + slack || other.first > region.last + slack ||
            !is_unbroken(code, both.first, both.last))
            continue;
        region = both;
        g_array_remove_index(code->regions, i);
    }
    region.samples = own_samples(code, region.first, region.last);
    g_array_append_val(code->regions, region);
}

static void add_hot_block(HotCode *code, const Block *block, double *vector_weights)
{
    const guint length = block->span.last - block->span.first + 1;
    const double weight = (double)block->span.samples / (double)code->samples / length;
    code->instructions += length;
    for (guint i = block->span.first; i <= block->span.last; i++)
        code->bytes += (guint)hot_code_row(code, i)->bytes;
    for (guint trait = 0; trait < TRAIT_COUNT; trait++) {
        code->counts[trait] += block->counts[trait];
        code->weights[trait] += weight * block->counts[trait];
    }
    vector_weights[block->vector_bits / 128] += weight * block->counts[TRAIT_VECTOR];
    add_region(code, block->loop);
}

static void summarise(HotCode *code, const GArray *blocks)
{
    double vector_weights[512 / 128 + 1] = {0};
    gint64 covered = 0;
    for (guint i = 0; i < blocks->len && (double)covered < HOT_SHARE * (double)code->samples; i++) {
        add_hot_block(code, &g_array_index(blocks, Block, i), vector_weights);
        covered += g_array_index(blocks, Block, i).span.samples;
    }
    for (guint i = 1; i < G_N_ELEMENTS(vector_weights); i++)
        code->vector_bits = vector_weights[i] >= LEAST_VECTOR_WEIGHT ? 128 * i : code->vector_bits;
    g_array_sort(code->regions, compare_heat);

    const Region hottest = g_array_index(blocks, Block, 0).loop;
    code->hottest = hottest;
    const Instruction *head = hot_code_row(code, hottest.first);
    code->host = head->host;
    code->symbol_bytes = head->symbol_bytes;
    code->loop_offset = hottest.is_loop ? (int)(head->address % CACHE_LINE_BYTES) : -1;
    for (guint i = hottest.first; i <= hottest.last; i++)
        for (const char *c = hot_code_row(code, i)->text; *c && *c != ' '; c++)
            code->shape = code->shape * 31 + (guchar)*c;
}

HotCode *hot_code_new(const CellResults *cell, const char *name, const char *file)
{
    const Architecture *architecture = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (g_strcmp0(cell->outcome.architecture, architectures[i]->format) == 0)
            architecture = architectures[i];
    g_autoptr(HotCode) code = g_new0(HotCode, 1);
    *code = (HotCode){.rows = cell->instructions,
                      .name = name,
                      .file = file,
                      .regions = g_array_new(FALSE, FALSE, sizeof(Region)),
                      .has_traits = architecture != NULL};

    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    for (guint first = 0, end = 0; first < code->rows->len; first = end) {
        const Instruction *head = hot_code_row(code, first);
        while (end < code->rows->len &&
               hot_code_row(code, end)->symbol_start == head->symbol_start &&
               hot_code_row(code, end)->symbol == head->symbol)
            end++;
        const gint64 samples = own_samples(code, first, end - 1);
        code->samples += samples;
        if (samples > 0)
            add_blocks(code, (Region){first, end - 1, samples, FALSE}, architecture, blocks);
    }
    if (blocks->len == 0)
        return NULL;
    g_array_sort(blocks, compare_heat);
    summarise(code, blocks);
    return g_steal_pointer(&code);
}

void hot_code_free(HotCode *code)
{
    g_array_unref(code->regions);
    g_free(code);
}

static gboolean have_one_mnemonic(const Instruction *a, const Instruction *b)
{
    return strncmp(a->text, b->text, strcspn(a->text, " ") + 1) == 0;
}

static gboolean region_recurs(const HotCode *code, Region region, const HotCode *other,
                              gboolean in_place)
{
    const Instruction *head = hot_code_row(code, region.first);
    const guint length = region.last - region.first + 1;
    for (guint first = 0; first + length <= other->rows->len; first++) {
        const Instruction *start = hot_code_row(other, first);
        guint same = 0;
        while (same < length && start->host == head->host &&
               have_one_mnemonic(head + same, start + same))
            same++;
        if (same == length &&
            (!in_place || (start->address - head->address) % CACHE_LINE_BYTES == 0))
            return TRUE;
    }
    return FALSE;
}

gboolean hot_code_recurs(const HotCode *code, const HotCode *other, gboolean in_place)
{
    return region_recurs(code, code->hottest, other, in_place);
}

gboolean hot_code_has_news(const HotCode *code, const HotCode *other)
{
    for (guint i = 0; i < code->regions->len; i++)
        if (!region_recurs(code, g_array_index(code->regions, Region, i), other, FALSE))
            return TRUE;
    return FALSE;
}
