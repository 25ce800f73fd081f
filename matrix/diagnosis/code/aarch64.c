// AArch64: the destination comes first, and only loads and stores touch memory.
#include "matrix/diagnosis/code/operation.h"

#include <string.h>

// The flags share a bit with the link register, which seldom holds data.
enum { X19 = 19, X29 = 29, FLAGS = 30, SP = 31, V0 = 32, V8 = 40 };
enum { MOST_OPERANDS = 6, VECTOR_BYTES = 16 };

#define WRITTEN DESTINATION_WRITTEN
#define UPDATED DESTINATION_UPDATED
#define READ DESTINATION_READ
#define FUSED (CLASS_MULTIPLY | CLASS_FLOAT_ADD)
#define LOAD (CLASS_MOVE | CLASS_LOAD)
#define STORE (CLASS_MOVE | CLASS_STORE)

static const Mnemonic mnemonics[] = {
    {"nop bti paci* auti* prf*", CLASS_NOP, 0, READ, 0, 0},
    {"ret* brk udf", CLASS_RETURN, 0, READ, 0, 0},
    {"bl", CLASS_CALL, 0, READ, 0, 0},
    {"blr*", CLASS_CALL | CLASS_INDIRECT, 0, READ, 0, 0},
    {"b", CLASS_JUMP, 0, READ, 0, 0},
    {"br bra[ab]*", CLASS_JUMP | CLASS_INDIRECT, 0, READ, 0, 0},
    {"b.*", CLASS_BRANCH, 0, READ, FLAGS_READ, 0},
    {"cbz cbnz tbz tbnz", CLASS_BRANCH, 0, READ, 0, 0},
    {"cpy[pmef]* set[pme]", CLASS_STRING, 30, READ, 0, 0},
    {"ld*r*b", LOAD, 0, WRITTEN, 0, 1},
    {"ld*r*h", LOAD, 0, WRITTEN, 0, 2},
    {"ld*rsw", LOAD, 0, WRITTEN, 0, 4},
    {"ld*", LOAD, 0, WRITTEN, 0, 0},
    {"st*rb", STORE, 0, READ, 0, 1},
    {"st*rh", STORE, 0, READ, 0, 2},
    {"st*", STORE, 0, READ, 0, 0},
    {"csel fcsel", CLASS_SELECT | CLASS_CONDITIONAL_MOVE, 1, WRITTEN, FLAGS_READ, 0},
    {"cset* csinc csinv csneg cinc cinv cneg adc sbc", CLASS_SELECT, 1, WRITTEN, FLAGS_READ, 0},
    {"fmin fmax fminnm fmaxnm", CLASS_SELECT, 2, WRITTEN, 0, 0},
    {"[su]div* fdiv*", CLASS_DIVISION, 12, WRITTEN, 0, 0},
    {"fsqrt", 0, 14, WRITTEN, 0, 0},
    {"fml[as]", FUSED, 4, UPDATED, 0, 0},
    {"fmadd fmsub fnmadd fnmsub", FUSED, 4, WRITTEN, 0, 0},
    {"ml[as] [su]ml[as]l*", CLASS_MULTIPLY, 3, UPDATED, 0, 0},
    {"*mul* madd msub mneg [su]maddl [su]msubl", CLASS_MULTIPLY, 3, WRITTEN, 0, 0},
    {"fadd* fsub", CLASS_FLOAT_ADD, 2, WRITTEN, 0, 0},
    {"*cvt* frint*", 0, 3, WRITTEN, 0, 0},
    {"cmp cmn tst fcmp fcmpe", 0, 1, READ, FLAGS_WRITTEN, 0},
    {"ccm[pn] fccmp*", 0, 1, READ, FLAGS_READ | FLAGS_WRITTEN, 0},
    {"adds subs ands bics negs while*", 0, 1, WRITTEN, FLAGS_WRITTEN, 0},
    {"movk bfi bfxil ins bsl bi[tf]", 0, 1, UPDATED, 0, 0},
    {"mov movi fmov sxtw adrp", CLASS_MOVE, 0, WRITTEN, 0, 0},
    {"*", 0, 1, WRITTEN, 0, 0},
};

typedef struct {
    char name[16];
    int registers[MOST_OPERANDS]; // those before any address
    guint count;
    guint bytes;       // of the first
    guint vector_bits; // where one has lanes, or is whole
    gint64 number;     // the last one outside the brackets
    gboolean shifts, moves_base;
    Sum address;
} Parsed;

// Returns whether `word` is a register. The one that is always zero is NO_REGISTER.
static gboolean read_register(const char *word, int *number, guint *bytes, guint *vector_bits)
{
    static const char letters[] = "wxbhsdqvz";
    static const guint sizes[] = {4, 8, 1, 2, 4, 8, VECTOR_BYTES, VECTOR_BYTES, VECTOR_BYTES};
    const char *letter = *word ? strchr(letters, *word) : NULL;
    if (strcmp(word, "sp") == 0) {
        *number = SP;
        *bytes = 8;
        return TRUE;
    }
    if (!letter)
        return FALSE;
    char *end = NULL;
    const int index = (int)(strtoul(word + 1, &end, 10) % 32);
    const gboolean is_zero = strcmp(word + 1, "zr") == 0;
    if (!is_zero && (end == word + 1 || (*end && *end != '.')))
        return FALSE;
    const int first = letter - letters < 2 ? 0 : V0;
    *number = is_zero ? NO_REGISTER : first + index;
    *bytes = sizes[letter - letters];
    // SVE's width is the machine's, and counts as the least that it can be.
    *vector_bits = MAX(*vector_bits, *bytes == VECTOR_BYTES ? 8U * VECTOR_BYTES : 0);
    return TRUE;
}

// What stands between the brackets, such as "x1, x2, lsl #3" or "sp, #16".
static Sum read_address(const char *text)
{
    g_autofree char *inside = g_strndup(text, strcspn(text, "]"));
    g_auto(GStrv) words = g_strsplit_set(inside, ", ", -1);
    Sum sum = sum_of(NO_REGISTER, 0);
    for (char **word = words; *word; word++) {
        if (**word == '#' && sum.index != NO_REGISTER)
            sum.scale = 1 << (strtoul(*word + 1, NULL, 0) % 8);
        else if (**word == '#')
            sum.offset = g_ascii_strtoll(*word + 1, NULL, 0);
        else
            read_register(*word, word == words ? &sum.base : &sum.index, &(guint){0}, &(guint){0});
    }
    return sum;
}

static Parsed parse(const char *text)
{
    Parsed parsed = {.address = sum_of(NO_REGISTER, 0)};
    const gsize length = strcspn(text, " ");
    g_strlcpy(parsed.name, text, MIN(length + 1, sizeof parsed.name));
    const char *bracket = strstr(text, " ["), *target = strstr(text, " <");
    const char *end = bracket ? bracket : target;
    if (!end)
        end = strstr(text, "//") ? strstr(text, "//") : text + strlen(text);
    // The address of a target, such as "d10", is no register.
    while (end == target && target > text + length && g_ascii_isxdigit(target[-1]))
        end = --target;
    g_autofree char *operands =
        g_strndup(text + length, (gsize)MAX(end - text - (gssize)length, 0));
    g_auto(GStrv) words = g_strsplit_set(operands, ", {}-", -1);
    for (char **word = words; *word && parsed.count < MOST_OPERANDS; word++) {
        guint bytes = 0;
        if (**word == '#')
            parsed.number = g_ascii_strtoll(*word + 1, NULL, 0);
        else if (read_register(*word, &parsed.registers[parsed.count], &bytes, &parsed.vector_bits))
            parsed.bytes = parsed.count++ ? parsed.bytes : bytes;
        else
            parsed.shifts |= **word != '\0';
    }
    if (bracket) {
        parsed.address = read_address(bracket + 2);
        const char *after = strstr(bracket, "], #");
        parsed.moves_base = after || strstr(bracket, "]!");
        parsed.number =
            after ? g_ascii_strtoll(after + strlen("], #"), NULL, 0) : parsed.address.offset;
    }
    return parsed;
}

static void read_result(const Parsed *parsed, Operation *operation)
{
    const int *registers = parsed->registers;
    if (parsed->count == 0 || registers[0] >= V0 || parsed->shifts ||
        operation_is(operation, CLASS_LOAD | CLASS_STORE))
        return;
    if (operation_is(operation, CLASS_MOVE))
        operation->result = sum_of(parsed->count > 1 ? registers[1] : NO_REGISTER,
                                   parsed->number + operation->target);
    else if (strcmp(parsed->name, "add") == 0 && parsed->count > 1)
        operation->result =
            (Sum){registers[1], parsed->count > 2 ? registers[2] : NO_REGISTER, 1, parsed->number};
    else if (strcmp(parsed->name, "sub") == 0 && parsed->count == 2)
        operation->result = sum_of(registers[1], -parsed->number);
    else
        return;
    operation->classes |= CLASS_SUM;
}

static void read_access(const Parsed *parsed, const Mnemonic *mnemonic, Operation *operation)
{
    operation->address = parsed->address;
    operation->bytes = mnemonic->bytes ? mnemonic->bytes : parsed->bytes * parsed->count;
    // Pairs of the registers that a call preserves go to the frame on entry, and come back.
    const int first = parsed->registers[0];
    if (parsed->address.base == SP &&
        (parsed->moves_base ||
         (parsed->count == 2 && (register_bit(first) & aarch64_architecture.preserved))))
        operation->classes |= CLASS_SAVE;
    if (parsed->moves_base) {
        operation->stepped = parsed->address.base;
        operation->step = (int)parsed->number;
    }
}

static void decode(const char *text, Operation *operation)
{
    static GHashTable *known;
    const Parsed parsed = parse(text);
    const Mnemonic *mnemonic = mnemonic_find(mnemonics, &known, parsed.name);
    operation->name = g_str_hash(parsed.name);
    operation->classes = mnemonic->classes;
    operation->latency = mnemonic->latency;
    for (guint i = 0; i < parsed.count; i++) {
        const Destination use =
            i == 0 || operation_is(operation, CLASS_LOAD) ? mnemonic->destination : READ;
        operation->reads |= use != WRITTEN ? register_bit(parsed.registers[i]) : 0;
        operation->writes |= use != READ ? register_bit(parsed.registers[i]) : 0;
    }
    operation->reads |= mnemonic->flags & FLAGS_READ ? register_bit(FLAGS) : 0;
    operation->writes |= mnemonic->flags & FLAGS_WRITTEN ? register_bit(FLAGS) : 0;
    const gboolean accesses = operation_is(operation, CLASS_LOAD | CLASS_STORE);
    if (accesses)
        read_access(&parsed, mnemonic, operation);
    // Scalar floating point is copied and cleared as a vector.
    if (parsed.vector_bits && (accesses || !operation_is(operation, CLASS_MOVE))) {
        operation->classes = (operation->classes & ~CLASS_SELECT) | CLASS_VECTOR;
        operation->vector_bits = parsed.vector_bits;
    }
    read_result(&parsed, operation);
}

static const Spelling spellings[] = {
    {CLASS_CALL | CLASS_INDIRECT, "blr"},
    {CLASS_JUMP | CLASS_INDIRECT, "br[^k]"},
    {CLASS_CALL, "bl.*"},
    {CLASS_CONDITIONAL_MOVE, "f?csel"},
    {CLASS_DIVISION, "[suf]div"},
    {CLASS_VECTOR, ".*[vz][0-9]+[.]"},
    {0},
};

const Architecture aarch64_architecture = {
    .format = "elf64-littleaarch64",
    .cpu = "aarch64",
    .llvm_name = "AArch64",
    .spellings = spellings,
    .decode = decode,
    .stack_pointer = SP,
    .frame_pointer = X29,
    .preserved = (Registers)0x7ff << X19 | (Registers)1 << SP | (Registers)0xff << V8,
    .arguments = 3 | (Registers)1 << V0,
};
