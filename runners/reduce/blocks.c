#include "runners/reduce/blocks.h"

#include "matrix/diagnosis/hot_code.h"
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "matrix/words.h"
#include "runners/binary/names.h"

#include <string.h>

// A short loop is kept whole, lest chance decide which of its blocks drew samples enough.
enum { LONGEST_WHOLE_LOOP = 48, LEAST_ADDRESS = 0x10000, FARTHEST_SOURCE = 64 };

// One instruction, without its registers and without all that the linker decides.
typedef struct {
    guint name, classes, bytes, vector_bits;
    int scale; // 0 without an index
    gint64 offset, number;
    guint64 sources; // bit n is set when it reads what was written n + 1 instructions earlier
    Registers writes;
    const char *callee;                    // interned; NULL when unknown
    gboolean takes_address, loads_address; // of a global variable, relative to the code
    const Operation *operation;
} Shape;

// Padding and plain jumps come and go with the order of the blocks.
static gboolean counts(const Operation *operation)
{
    return !operation_is(operation, CLASS_NOP) &&
           !(operation_is(operation, CLASS_JUMP) && !operation_is(operation, CLASS_INDIRECT) &&
             !operation->row->target);
}

static gboolean is_in_loop(const MachineCode *code, const Operation *operation)
{
    return region_is_loop(region_of(code, operation));
}

static void add_short_loop(GArray *blocks, const MachineCode *code, guint index)
{
    const Region *region = code_region(code, index);
    guint length = 0;
    for (guint i = region->first_block; i < region->end_block; i++)
        length += code_block(code, i)->region == index ? block_length(code_block(code, i)) : 0;
    for (guint i = region->first_block; i < region->end_block; i++)
        if (region_is_loop(region) && length <= LONGEST_WHOLE_LOOP &&
            code_block(code, i)->region == index)
            cell_list_add(blocks, i);
}

GArray *blocks_choose(const Diagnosis *diagnosis, Side which)
{
    const SiteSide *side = which == SIDE_BASE ? &diagnosis->site->base : &diagnosis->site->cell;
    GArray *blocks = indexes_new();
    g_autoptr(HotCode) hot = hot_code_of_site(side);
    for (guint i = 0; hot && i < hot->hot_blocks; i++)
        cell_list_add(blocks, index_at(hot->blocks, i));
    const Cause *root = diagnosis_root(diagnosis);
    pointers_for_each (const Operation, operation, side->operations)
        if (root && operation == root->evidence.at)
            cell_list_add(blocks, operation->block);
    for (guint i = 0, hot_count = blocks->len; i < hot_count; i++)
        add_short_loop(blocks, side->code, code_block(side->code, index_at(blocks, i))->region);
    return blocks;
}

gboolean blocks_hold(const MachineCode *code, const GArray *blocks, const char *function)
{
    array_for_each (const guint, index, blocks)
        for (guint i = code_block(code, *index)->first; i <= code_block(code, *index)->last; i++)
            if (code_operation(code, i)->row->function == function)
                return TRUE;
    return FALSE;
}

GVariant *blocks_describe(const MachineCode *code, const GArray *blocks)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE(BLOCKS_TYPE));
    array_for_each (const guint, index, blocks) {
        const BasicBlock *block = code_block(code, *index);
        const Operation *first = code_operation(code, block->first);
        GVariantBuilder rows;
        g_variant_builder_init(&rows, G_VARIANT_TYPE("a(ss)"));
        for (const Operation *each = first; each < first + block_length(block); each++)
            if (counts(each))
                g_variant_builder_add(&rows, "(ss)", each->row->text,
                                      each->row->target ? each->row->target : "");
        g_autofree char *function = name_bare(first->row->symbol);
        g_variant_builder_add(&all, "(sba(ss))", function, is_in_loop(code, first), &rows);
    }
    return g_variant_ref_sink(g_variant_builder_end(&all));
}

void blocks_add_functions(GVariant *blocks, char ***names)
{
    for (gsize i = 0; i < g_variant_n_children(blocks); i++) {
        g_autofree char *name = NULL;
        g_variant_get_child(blocks, i, "(sba(ss))", &name, NULL, NULL);
        if (!*names || !g_strv_contains(WORDS(*names), name))
            words_append(names, name);
    }
}

// Before the link, a call into another section names only that section.
static const char *callee_of(const char *target)
{
    if (!target || !*target || *target == '.')
        return NULL;
    g_autofree char *name = g_strndup(target, strcspn(target, "@"));
    return word_intern(name_bare(name));
}

// From its text alone, since what an operation knows of its neighbours differs with the file.
// `found` is where it stands in `code`, or NULL for one that is wanted.
static void add_shape(GArray *shapes, const MachineCode *code, const char *text, const char *target,
                      const Operation *found)
{
    const Architecture *architecture = code->architecture;
    const Operation decoded = architecture_decode(architecture, text), *operation = &decoded;
    Sum address = operation_is(operation, CLASS_SUM) ? operation->result : sum_of(NO_REGISTER, 0);
    if (operation_is(operation, CLASS_LOAD | CLASS_STORE))
        address = operation->address;
    const gboolean on_stack =
        architecture && (address.base == architecture->stack_pointer ||
                         (operation->writes >> architecture->stack_pointer & 1));
    const char *number = text + strcspn(text, "$#<");
    Shape shape = {.name = operation_is(operation, CLASS_BRANCH) ? 0 : operation->name,
                   .classes = operation->classes,
                   .bytes = operation->bytes,
                   .vector_bits = operation->vector_bits,
                   .scale = address.index == NO_REGISTER ? 0 : address.scale,
                   .offset = on_stack || address.base == NO_REGISTER ? 0 : address.offset,
                   .number = *number && number[1] != ' ' && *number != '<' && !on_stack
                                 ? (gint64)g_ascii_strtoull(number + 1, NULL, 0)
                                 : 0,
                   .writes = operation->writes,
                   .callee = operation_is(operation, CLASS_CALL) ? callee_of(target) : NULL,
                   .takes_address = pattern_matches("^leaq? .*\\(%rip\\)", text),
                   .loads_address = pattern_matches("^movq? +0x0\\(%rip\\),%r", text),
                   .operation = found};
    Registers wanted = operation->reads | sum_registers(operation->address);
    for (guint back = 0; wanted && back < MIN(shapes->len, FARTHEST_SOURCE); back++) {
        const Registers written = g_array_index(shapes, Shape, shapes->len - 1 - back).writes;
        shape.sources |= (guint64)((wanted & written) != 0) << back;
        wanted &= ~written;
    }
    g_array_append_val(shapes, shape);
}

// An absolute address is 0 before the link.
static gboolean same_number(gint64 linked, gint64 found)
{
    return linked == found || (found == 0 && linked >= LEAST_ADDRESS);
}

static gboolean is_alike(const Shape *wanted, const Shape *found, guint place)
{
    const guint64 within = place < FARTHEST_SOURCE ? ((guint64)1 << place) - 1 : G_MAXUINT64;
    // The linker turns a load from the global offset table into the address itself.
    if (wanted->takes_address && found->loads_address)
        return TRUE;
    return wanted->name == found->name && wanted->classes == found->classes &&
           wanted->bytes == found->bytes && wanted->vector_bits == found->vector_bits &&
           wanted->scale == found->scale && same_number(wanted->offset, found->offset) &&
           same_number(wanted->number, found->number) &&
           wanted->sources == (found->sources & within) &&
           (!wanted->callee || !found->callee || wanted->callee == found->callee);
}

// Marks the first run of shapes like these that is not taken yet.
static gboolean take_block(const MachineCode *code, const GArray *shapes, gboolean *taken,
                           GVariant *block)
{
    const char *function, *text, *target;
    gboolean in_loop;
    g_autoptr(GVariantIter) rows = NULL;
    g_variant_get(block, "(&sba(ss))", &function, &in_loop, &rows);
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(Shape));
    while (g_variant_iter_next(rows, "(&s&s)", &text, &target))
        add_shape(wanted, code, text, target, NULL);
    for (guint start = 0; wanted->len && start + wanted->len <= shapes->len; start++) {
        const Shape *found = &g_array_index(shapes, Shape, start);
        guint same = 0;
        while (same < wanted->len && !taken[start + same] &&
               is_alike(&g_array_index(wanted, Shape, same), &found[same], same) &&
               (!in_loop || is_in_loop(code, found[same].operation)))
            same++;
        g_autofree char *name =
            same == wanted->len ? name_bare(found->operation->row->symbol) : NULL;
        if (g_strcmp0(name, function) != 0)
            continue;
        while (same-- > 0)
            taken[start + same] = TRUE;
        return TRUE;
    }
    if (wanted->len)
        g_debug("reduce: %s lacks a hot block of %u instructions that ends in %s", function,
                wanted->len, text);
    return wanted->len == 0;
}

static gsize length_of(const GVariant *block)
{
    g_autoptr(GVariant) rows = g_variant_get_child_value((GVariant *)block, 2);
    return g_variant_n_children(rows);
}

POINTER_SORT_KEY(longest_first, GVariant, length_of(item), FALLING)

static char *list_taken(const GArray *shapes, const gboolean *taken)
{
    GString *text = g_string_new(NULL);
    const char *symbol = NULL;
    for (guint i = 0; i < shapes->len; i++) {
        const Instruction *row = g_array_index(shapes, Shape, i).operation->row;
        if (!taken[i])
            continue;
        if (symbol != row->symbol)
            g_string_append_printf(text, "%s:\n", symbol = row->symbol);
        else if (!taken[i - 1])
            g_string_append(text, "      ...\n");
        g_autofree char *plain = pattern_replace(
            row->target && *row->target != '.' ? "\\w+ <.*| +# .*" : " <.*| +# .*", row->text, "");
        g_string_append_printf(text, "%4" G_GINT64_MODIFIER "x: %s%s\n", row->address, plain,
                               row->target && *row->target != '.' ? row->target : "");
    }
    return g_string_free(text, FALSE);
}

char *blocks_find(GVariant *blocks, const MachineCode *code)
{
    g_autoptr(GArray) shapes = g_array_new(FALSE, FALSE, sizeof(Shape));
    array_for_each (const Operation, operation, code->operations)
        if (counts(operation))
            add_shape(shapes, code, operation->row->text, operation->row->target, operation);
    // The longest first, or a short one might be found within it.
    g_autoptr(GPtrArray) sorted = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    for (gsize i = 0; i < g_variant_n_children(blocks); i++)
        g_ptr_array_add(sorted, g_variant_get_child_value(blocks, i));
    g_ptr_array_sort(sorted, longest_first);
    g_autofree gboolean *taken = g_new0(gboolean, shapes->len + 1);
    pointers_for_each (GVariant, block, sorted)
        if (!take_block(code, shapes, taken, block))
            return NULL;
    return list_taken(shapes, taken);
}
