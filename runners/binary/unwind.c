#include "runners/binary/unwind.h"

#include "matrix/owner.h"
#include "runners/binary/image.h"

#include <dwarf.h>
#include <string.h>

enum { DEEPEST_EXPRESSION = 8, WORD_BYTES = 8 };

#ifdef __x86_64__
enum { DWARF_SP = 7, DWARF_RETURN = 16, CALL_PUSHES = WORD_BYTES, ADDRESS_BITS = 57 };
// A sample's registers, by DWARF's numbers.
static const guint8 sample_order[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                    10, 11, 12, 13, 14, 15, 16, 8};
#define SAMPLE_INDEX(number) sample_order[number]
#else
// The bits above an address may sign it.
enum { DWARF_SP = REGISTER_SP, DWARF_RETURN = HAS_STACKS * 30, CALL_PUSHES = 0, ADDRESS_BITS = 48 };
#define SAMPLE_INDEX(number) (number)
#endif

typedef struct {
    Image *image;
    Dwarf_CFI *exceptions; // .eh_frame
    GHashTable *rules;     // an offset to its Dwarf_Frame, or to NULL
} CodeFile;

DEFINE_FREE(CodeFile, code_file_free, rules, (exceptions, dwarf_cfi_end), (image, image_free))

Unwinder *unwinder_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)code_file_free);
}

static CodeFile *file_of(Unwinder *unwinder, const char *path)
{
    CodeFile *file = g_hash_table_lookup(unwinder, path);
    if (!file) {
        file = g_new0(CodeFile, 1);
        file->image = *path == '/' ? image_open(path) : NULL;
        if (g_str_equal(path, "[vdso]"))
            file->image = image_open_vdso();
        file->exceptions = file->image ? dwarf_getcfi_elf(file->image->elf) : NULL;
        file->rules = g_hash_table_new_full(NULL, NULL, NULL, free);
        g_hash_table_insert(unwinder, (gpointer)path, file);
    }
    return file;
}

static Dwarf_Frame *rules_at(CodeFile *file, guint64 offset)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(file->rules, GSIZE_TO_POINTER(offset), NULL, &known))
        return known;
    const guint64 address = image_address(file->image, offset);
    Dwarf_Frame *rules = NULL;
    // -fno-asynchronous-unwind-tables leaves them among the debug information.
    if (dwarf_cfi_addrframe(file->exceptions, address, &rules) != 0 &&
        (!image_has_section(file->image, ".debug_frame") ||
         dwarf_cfi_addrframe(dwarf_getcfi(image_dwarf(file->image)), address, &rules) != 0))
        rules = NULL;
    g_hash_table_insert(file->rules, GSIZE_TO_POINTER(offset), rules);
    return rules;
}

FrameState frame_state_of(const StackRecord *record, guint64 stack_size)
{
    FrameState state = {.pc = record->registers[REGISTER_PC],
                        .stack_start = record->registers[REGISTER_SP],
                        .stack_size = stack_size,
                        .stack = (const guint8 *)(record + 1)};
    for (guint i = 0; i < REGISTER_COUNT; i++)
        state.registers[i] = record->registers[SAMPLE_INDEX(i)];
    return state;
}

static gboolean load(const FrameState *state, guint64 address, guint64 *value)
{
    const guint64 at = address - state->stack_start;
    if (at >= state->stack_size || state->stack_size - at < WORD_BYTES)
        return FALSE;
    memcpy(value, state->stack + at, WORD_BYTES);
    return TRUE;
}

static gboolean read_operand(const Dwarf_Op *op, const FrameState *state, guint64 frame_address,
                             guint64 *value)
{
    const gboolean is_short = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;
    const guint64 number = is_short ? (guint64)(op->atom - DW_OP_breg0) : op->number;
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = (guint64)(op->atom - DW_OP_lit0);
    else if (op->atom == DW_OP_call_frame_cfa)
        *value = frame_address;
    else if ((is_short || op->atom == DW_OP_bregx || op->atom == DW_OP_regx) &&
             number < REGISTER_COUNT)
        *value = state->registers[number] + (is_short ? op->number : op->number2);
    else
        return FALSE;
    return TRUE;
}

static gboolean combine(guint8 operation, guint64 *left, guint64 right)
{
    if (operation == DW_OP_plus)
        *left += right;
    else if (operation == DW_OP_and)
        *left &= right;
    else if (operation == DW_OP_shl)
        *left <<= right % 64;
    else if (operation == DW_OP_ge)
        *left = *left >= right;
    else
        return FALSE;
    return TRUE;
}

// Knows what compilers and linkers write for frames, realigned stacks, PLTs and signal handlers.
static gboolean evaluate(const Dwarf_Op *ops, gsize count, const FrameState *state,
                         guint64 frame_address, guint64 *result)
{
    guint64 values[DEEPEST_EXPRESSION + 1] = {0};
    guint depth = 0;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (depth < DEEPEST_EXPRESSION &&
            read_operand(op, state, frame_address, &values[depth + 1]))
            depth++;
        else if (op->atom == DW_OP_plus_uconst)
            values[depth] += op->number;
        else if (depth > 1 && combine(op->atom, &values[depth - 1], values[depth]))
            depth--;
        else if (op->atom != DW_OP_stack_value &&
                 (op->atom != DW_OP_deref || !load(state, values[depth], &values[depth])))
            return FALSE;
    }
    *result = values[depth];
    return depth > 0;
}

// Leaves `value` as it is where the register was not saved, or has been restored already.
static gboolean restore(Dwarf_Frame *rules, int number, const FrameState *state,
                        guint64 frame_address, guint64 *value)
{
    Dwarf_Op space[3], *ops = NULL;
    gsize count = 0;
    guint64 place = 0;
    if (dwarf_frame_register(rules, number, space, &ops, &count) != 0)
        return FALSE;
    if (count == 0)
        return ops == NULL;
    if (!evaluate(ops, count, state, frame_address, &place))
        return FALSE;
    if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        return load(state, place, value);
    *value = place;
    return TRUE;
}

static gboolean apply(Dwarf_Frame *rules, const FrameState *state, FrameState *caller)
{
    Dwarf_Op *ops = NULL;
    gsize count = 0;
    guint64 frame_address = 0;
    bool is_signal = false;
    if (dwarf_frame_info(rules, NULL, NULL, &is_signal) != DWARF_RETURN ||
        dwarf_frame_cfa(rules, &ops, &count) != 0 ||
        !evaluate(ops, count, state, 0, &frame_address))
        return FALSE;
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (!restore(rules, i, state, frame_address, &caller->registers[i]) && i == DWARF_RETURN)
            return FALSE;
    caller->registers[DWARF_SP] = frame_address;
    caller->is_returning = !is_signal;
    return TRUE;
}

// Some linkers describe no PLT. A stub has no frame, so all is as the call left it.
static gboolean leave_stub(const CodeFile *file, guint64 offset, const FrameState *state,
                           FrameState *caller)
{
    if (state->is_returning || !image_is_stub(file->image, image_address(file->image, offset)))
        return FALSE;
    caller->is_returning = TRUE;
    caller->registers[DWARF_SP] += CALL_PUSHES;
    return !CALL_PUSHES ||
           load(state, state->registers[DWARF_SP], &caller->registers[DWARF_RETURN]);
}

gboolean unwinder_step(Unwinder *unwinder, const char *path, guint64 offset, FrameState *state)
{
    CodeFile *file = file_of(unwinder, path);
    if (!file->image)
        return FALSE;
    Dwarf_Frame *rules = rules_at(file, offset);
    FrameState caller = *state;
    if (!(rules ? apply(rules, state, &caller) : leave_stub(file, offset, state, &caller)))
        return FALSE;
    caller.pc = caller.registers[DWARF_RETURN] & ((1ULL << ADDRESS_BITS) - 1);
    const gboolean moved =
        caller.pc != state->pc || caller.registers[DWARF_SP] != state->registers[DWARF_SP];
    *state = caller;
    return moved;
}
