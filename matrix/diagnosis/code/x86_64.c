// x86-64, in AT&T syntax: the destination comes last.
#include "matrix/diagnosis/code/operation.h"

#include <string.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R12 = 12, XMM0 = 16, K0 = 48, FLAGS = 63 };
enum { MOST_OPERANDS = 5, WORD_BYTES = 8, XMM_BYTES = 16 };

#define WRITTEN DESTINATION_WRITTEN
#define UPDATED DESTINATION_UPDATED
#define MERGED DESTINATION_MERGED
#define READ DESTINATION_READ
#define FUSED (CLASS_MULTIPLY | CLASS_FLOAT_ADD)

// Without the "v" of AVX. CLASS_VECTOR is for 128 bits, where scalar floating point uses packed
// instructions too: to copy, clear, negate and select.
static const Mnemonic mnemonics[] = {
    {"nop* endbr* prefetch* zeroupper", CLASS_NOP, 0, READ, 0, 0},
    {"ret* ud2 int3 hlt", CLASS_RETURN, 0, READ, 0, 0},
    {"call*", CLASS_CALL, 0, READ, 0, 8},
    {"jmp*", CLASS_JUMP, 0, READ, 0, 8},
    {"j*", CLASS_BRANCH, 0, READ, FLAGS_READ, 0},
    {"push*", CLASS_SAVE, 0, READ, 0, 8},
    {"pop popq", CLASS_SAVE, 1, WRITTEN, 0, 8},
    {"cmov*", CLASS_SELECT | CLASS_CONDITIONAL_MOVE, 1, UPDATED, FLAGS_READ, 0},
    {"set*", CLASS_SELECT, 1, MERGED, FLAGS_READ, 1},
    {"adc* sbb*", CLASS_SELECT, 1, UPDATED, FLAGS_READ | FLAGS_WRITTEN, 0},
    {"mins[sd] maxs[sd] cmp*s[sd] blendvp?", CLASS_SELECT, 2, UPDATED, 0, 0},
    {"div div[bwlq] idiv*", CLASS_DIVISION, 14, READ, FLAGS_WRITTEN, 0},
    {"divs[sd] fdiv*", CLASS_DIVISION, 12, UPDATED, 0, 0},
    {"divp[sd]", CLASS_DIVISION | CLASS_VECTOR, 12, UPDATED, 0, 0},
    {"sqrts[sd]", 0, 16, MERGED, 0, 0},
    {"sqrtp[sd]", CLASS_VECTOR, 16, WRITTEN, 0, 0},
    {"mul mul[bwlqx] imul*", CLASS_MULTIPLY, 3, UPDATED, FLAGS_WRITTEN, 0},
    {"muls[sd]", CLASS_MULTIPLY, 3, UPDATED, 0, 0},
    {"mulp[sd] pmul* pmadd*", CLASS_MULTIPLY | CLASS_VECTOR, 3, UPDATED, 0, 0},
    {"adds[sd] subs[sd]", CLASS_FLOAT_ADD, 3, UPDATED, 0, 0},
    {"addp[sd] subp[sd]", CLASS_FLOAT_ADD | CLASS_VECTOR, 3, UPDATED, 0, 0},
    {"f*m*[123]s[sd]", FUSED, 4, UPDATED, 0, 0},
    {"f*m*[123]p[sd]", FUSED | CLASS_VECTOR, 4, UPDATED, 0, 0},
    {"cvtsi2s* cvtusi2s* cvts?2s[sd] rcpss rsqrtss rounds[sd] rndscales[sd]", 0, 4, MERGED, 0, 0},
    {"cvt*2si cvt*2usi", 0, 5, WRITTEN, 0, 0},
    {"cvt* roundp? rcpp? rsqrtp?", CLASS_VECTOR, 4, WRITTEN, 0, 0},
    {"bsr* bsf*", 0, 4, MERGED, FLAGS_WRITTEN, 0},
    {"popcnt* lzcnt* tzcnt* andn bextr bzhi bls*", 0, 1, WRITTEN, FLAGS_WRITTEN, 0},
    {"cmp cmp[bwlq] test* bt bt[wlq]", 0, 1, READ, FLAGS_WRITTEN, 0},
    {"comis? ucomis? ptest", 0, 3, READ, FLAGS_WRITTEN, 0},
    {"lea* sarx shlx shrx rorx pdep pext", 0, 1, WRITTEN, 0, 0},
    {"mov[sz]b[wlq]", CLASS_MOVE, 1, WRITTEN, 0, 1},
    {"mov[sz]w[lq]", CLASS_MOVE, 1, WRITTEN, 0, 2},
    {"movslq movd", CLASS_MOVE, 1, WRITTEN, 0, 4},
    {"movq", CLASS_MOVE, 1, WRITTEN, 0, 8},
    {"mov[lh]p[sd]", CLASS_MOVE, 1, UPDATED, 0, 8},
    {"movddup", CLASS_VECTOR, 1, WRITTEN, 0, 8},
    {"movdq* mov[au]p[sd] movnt[dp]* lddqu", CLASS_MOVE | CLASS_VECTOR, 0, WRITTEN, 0, 0},
    {"movhlps movlhps", CLASS_VECTOR, 1, UPDATED, 0, 0},
    {"mov* kmov*", CLASS_MOVE, 0, WRITTEN, 0, 0},
    {"xorp? andp? andnp? orp?", CLASS_PACKED_LOGIC, 1, UPDATED, 0, 0},
    {"pinsrb", CLASS_VECTOR, 2, UPDATED, 0, 1},
    {"pinsrw", CLASS_VECTOR, 2, UPDATED, 0, 2},
    {"pinsrd insertps", CLASS_VECTOR, 2, UPDATED, 0, 4},
    {"pinsrq", CLASS_VECTOR, 2, UPDATED, 0, 8},
    {"*broadcast* pextr* extractps pmov[sz]x*", CLASS_VECTOR, 2, WRITTEN, 0, 4},
    {"insert[if]*", CLASS_VECTOR, 2, UPDATED, 0, 16},
    {"extract*", CLASS_VECTOR, 2, WRITTEN, 0, 16},
    {"pshufd pshuf[lh]w pabs* pmovmskb", CLASS_VECTOR, 1, WRITTEN, 0, 0},
    {"*maskmov* dpp[sd]", CLASS_VECTOR, 12, UPDATED, 0, 0},
    {"*gather* *scatter*", CLASS_VECTOR, 20, UPDATED, 0, 4},
    {"pause", 0, 1, READ, 0, 0},
    {"p* *p[sd]", CLASS_VECTOR, 1, UPDATED, 0, 0},
    {"not* bswap xchg*", 0, 1, UPDATED, 0, 0},
    {"*", 0, 1, UPDATED, FLAGS_WRITTEN, 0},
};

typedef enum { OPERAND_NUMBER, OPERAND_REGISTER, OPERAND_MEMORY } OperandKind;

typedef struct {
    OperandKind kind;
    Sum sum;
    guint bytes; // of a register
} Operand;

typedef struct {
    char name[24];
    gboolean is_avx, repeats, is_indirect;
    Operand operands[MOST_OPERANDS];
    guint count;
} Parsed;

// What the letter says, where `letters` has those for 1, 2 and 4 bytes.
static guint bytes_by_letter(char letter, const char *letters)
{
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 1U << (found - letters) : WORD_BYTES;
}

// `text` follows the "%".
static int read_register(const char *text, guint *bytes)
{
    static const char *const names[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
    char *end = NULL;
    if (text[0] && strchr("xyz", text[0]) && g_str_has_prefix(text + 1, "mm")) {
        *bytes = XMM_BYTES * bytes_by_letter(text[0], "xyz");
        return XMM0 + (int)(strtoul(text + 3, NULL, 10) % 32);
    }
    if ((text[0] == 'r' || text[0] == 'k') && g_ascii_isdigit(text[1])) {
        const int number = (int)(strtoul(text + 1, &end, 10) % 16);
        *bytes = bytes_by_letter(*end, "bwd");
        return text[0] == 'k' ? K0 + number % 8 : number;
    }
    const gboolean is_wide = text[0] == 'r' || text[0] == 'e';
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        const gboolean is_byte =
            i <= RBX && text[0] == names[i][0] && (text[1] == 'l' || text[1] == 'h');
        if (!is_byte && !g_str_has_prefix(text + is_wide, names[i]))
            continue;
        if (is_wide)
            *bytes = text[0] == 'r' ? WORD_BYTES : 4;
        else
            *bytes = is_byte || text[2] == 'l' ? 1 : 2;
        return i;
    }
    return NO_REGISTER;
}

// "-0x8(%rax,%rcx,4)". objdump works out an address relative to %rip in a comment.
static Sum read_address(const char *text, const char *end)
{
    const char *colon = memchr(text, ':', (gsize)(end - text)), *comment = strstr(end, "# ");
    char *at = NULL;
    Sum sum = sum_of(NO_REGISTER, (gint64)g_ascii_strtoull(colon ? colon + 1 : text, &at, 16));
    guint bytes = 0;
    if (g_str_has_prefix(at, "(%rip") && comment)
        return sum_of(NO_REGISTER, (gint64)g_ascii_strtoull(comment + 2, NULL, 16));
    if (g_str_has_prefix(at, "(%"))
        sum.base = read_register(at + 2, &bytes);
    const char *index = memchr(at, ',', (gsize)MAX(end - at, 0));
    if (index && index[1] == '%') {
        const char *scale = strchr(index + 1, ',');
        sum.index = read_register(index + 2, &bytes);
        sum.scale = scale && scale < end ? scale[1] - '0' : 1;
    }
    return sum;
}

static Operand read_operand(const char *text, const char *end)
{
    Operand operand = {OPERAND_MEMORY, sum_of(NO_REGISTER, 0), 0};
    if (*text == '%' && !memchr(text, ':', (gsize)(end - text))) {
        operand.kind = OPERAND_REGISTER;
        operand.sum.base = read_register(text + 1, &operand.bytes);
    } else if (*text == '$' || *text == '{' || g_str_has_prefix(end, " <")) {
        operand.kind = OPERAND_NUMBER;
        operand.sum.offset = (gint64)g_ascii_strtoull(text + 1, NULL, 16);
    } else {
        operand.sum = read_address(text, end);
    }
    return operand;
}

static Parsed parse(const char *text)
{
    static const char *const prefixes[] = {"notrack", "bnd",   "lock",   "rep",    "repz",
                                           "repnz",   "cs",    "ds",     "data16", "addr32",
                                           "rex.W",   "{vex}", "{evex}", NULL};
    Parsed parsed = {0};
    do {
        const gsize length = strcspn(text, " ");
        parsed.repeats |= g_str_has_prefix(text, "rep");
        parsed.is_avx = *text == 'v';
        g_strlcpy(parsed.name, text + parsed.is_avx,
                  MIN(length + !parsed.is_avx, sizeof parsed.name));
        text += length + strspn(text + length, " ");
    } while (*text && g_strv_contains(prefixes, parsed.name));
    parsed.is_indirect = *text == '*';
    for (text += parsed.is_indirect; *text && *text != ' ' && parsed.count < MOST_OPERANDS;) {
        const char *end = text + strcspn(text, ",( ");
        if (*end == '(') {
            end += strcspn(end, ")");
            end += strcspn(end, ", ");
        }
        parsed.operands[parsed.count++] = read_operand(text, end);
        text = end + (*end == ',');
    }
    return parsed;
}

static gboolean is_named(const Parsed *parsed, const char *name)
{
    return strcmp(parsed->name, name) == 0;
}

// Such as xor of a register with itself, which waits for nothing.
static gboolean clears(const Parsed *parsed)
{
    return parsed->count >= 2 && parsed->operands[0].kind == OPERAND_REGISTER &&
           parsed->operands[1].kind == OPERAND_REGISTER &&
           parsed->operands[0].sum.base == parsed->operands[1].sum.base &&
           (strstr(parsed->name, "xor") || is_named(parsed, "sub") ||
            g_str_has_prefix(parsed->name, "pcmpeq"));
}

static Destination destination_of(const Parsed *parsed, const Mnemonic *mnemonic)
{
    const Operand *last = &parsed->operands[parsed->count - 1];
    if (parsed->count == 1 && (mnemonic->classes & CLASS_MULTIPLY))
        return READ;
    if (mnemonic->destination == READ || (mnemonic->classes & FUSED) == FUSED)
        return mnemonic->destination;
    if (last->kind == OPERAND_MEMORY)
        return (mnemonic->classes & CLASS_MOVE) || mnemonic->destination != UPDATED ? WRITTEN
                                                                                    : UPDATED;
    if (parsed->is_avx)
        return WRITTEN;
    const gboolean is_written = mnemonic->destination == WRITTEN ||
                                (parsed->count == 3 && (mnemonic->classes & CLASS_MULTIPLY));
    if (!is_written)
        return mnemonic->destination;
    // Writing 8 or 16 bits keeps the rest of the register.
    return last->bytes <= 2 ? MERGED : WRITTEN;
}

static void read_operands(const Parsed *parsed, const Mnemonic *mnemonic, Operation *operation)
{
    const Destination destination = destination_of(parsed, mnemonic);
    Registers merged = 0;
    for (guint i = 0; i < parsed->count; i++) {
        const Operand *operand = &parsed->operands[i];
        const Destination use = i + 1 == parsed->count ? destination : READ;
        const Registers bit = register_bit(operand->sum.base);
        if (operand->kind == OPERAND_MEMORY && g_str_has_prefix(parsed->name, "lea")) {
            operation->reads |= sum_registers(operand->sum);
        } else if (operand->kind == OPERAND_MEMORY) {
            operation->address = operand->sum;
            operation->classes |= use != WRITTEN ? CLASS_LOAD : 0;
            operation->classes |= use != READ ? CLASS_STORE : 0;
        } else if (operand->kind == OPERAND_REGISTER) {
            // AVX names the register that it merges with, just before the destination.
            const gboolean merges =
                use == MERGED ||
                (parsed->is_avx && mnemonic->destination == MERGED && i + 2 == parsed->count);
            merged |= merges ? bit : 0;
            operation->reads |= !merges && use != WRITTEN ? bit : 0;
            operation->writes |= use != READ ? bit : 0;
        }
    }
    operation->merges = merged & ~operation->reads & ~sum_registers(operation->address);
    operation->reads = clears(parsed) ? 0 : operation->reads | merged;
}

static void read_implied_operands(const Parsed *parsed, Operation *operation)
{
    const Registers pair = register_bit(RAX) | register_bit(RDX);
    if (parsed->count == 1 && operation_is(operation, CLASS_MULTIPLY | CLASS_DIVISION)) {
        operation->reads |= operation_is(operation, CLASS_DIVISION) ? pair : register_bit(RAX);
        operation->writes |= pair;
    } else if (is_named(parsed, "cltd") || is_named(parsed, "cqto")) {
        operation->reads = register_bit(RAX);
        operation->writes = register_bit(RDX);
    } else if (is_named(parsed, "cltq") || is_named(parsed, "cwtl")) {
        operation->reads = operation->writes = register_bit(RAX);
        operation->classes = CLASS_MOVE | CLASS_SUM;
        operation->result = sum_of(RAX, 0);
    } else if (operation_is(operation, CLASS_SAVE | CLASS_CALL | CLASS_RETURN)) {
        const gboolean pushes = is_named(parsed, "push") || operation_is(operation, CLASS_CALL);
        operation->stepped = RSP;
        operation->step = pushes ? -WORD_BYTES : WORD_BYTES;
    }
}

static void read_result(const Parsed *parsed, Operation *operation)
{
    const Operand *from = &parsed->operands[0], *to = &parsed->operands[parsed->count - 1];
    const gboolean by_number = from->kind == OPERAND_NUMBER;
    const int self = to->sum.base;
    if (to->kind != OPERAND_REGISTER || self >= XMM0 || operation_is(operation, CLASS_LOAD))
        return;
    if (operation_is(operation, CLASS_MOVE) || is_named(parsed, "lea"))
        operation->result = from->sum;
    else if (is_named(parsed, "add"))
        operation->result = (Sum){self, from->sum.base, 1, from->sum.offset};
    else if (is_named(parsed, "sub") && by_number)
        operation->result = sum_of(self, (gint64)(0 - (guint64)from->sum.offset));
    else if (is_named(parsed, "inc") || is_named(parsed, "dec"))
        operation->result = sum_of(self, is_named(parsed, "inc") ? 1 : -1);
    else if (is_named(parsed, "shl") && by_number && (guint64)from->sum.offset < 16)
        operation->result = (Sum){NO_REGISTER, self, 1 << from->sum.offset, 0};
    else if (clears(parsed))
        operation->result = sum_of(NO_REGISTER, 0);
    else
        return;
    operation->classes |= CLASS_SUM;
}

static void read_widths(const Parsed *parsed, const Mnemonic *mnemonic, Operation *operation)
{
    guint widest = 0;
    for (guint i = 0; i < parsed->count; i++)
        widest = MAX(widest, parsed->operands[i].bytes);
    const gboolean only_copies =
        operation_is(operation, CLASS_MOVE) && !operation_is(operation, CLASS_LOAD | CLASS_STORE);
    if (widest > XMM_BYTES || (widest == XMM_BYTES && operation_is(operation, CLASS_VECTOR) &&
                               !only_copies && !clears(parsed)))
        operation->vector_bits = 8 * widest;
    operation->classes =
        (operation->classes & ~CLASS_VECTOR) | (operation->vector_bits ? CLASS_VECTOR : 0);

    if (clears(parsed))
        operation->classes &= ~CLASS_PACKED_LOGIC;

    const char *name = parsed->name, suffix = name[MAX(strlen(name), 1) - 1];
    if (mnemonic->bytes)
        operation->bytes = mnemonic->bytes;
    else if (widest == XMM_BYTES && !(mnemonic->classes & CLASS_VECTOR))
        operation->bytes = strstr(name, "ss") || suffix == 'l' ? 4 : WORD_BYTES;
    else
        operation->bytes = widest ? widest : bytes_by_letter(suffix, "bwl");
}

static void decode(const char *text, Operation *operation)
{
    static GHashTable *known;
    const Parsed parsed = parse(text);
    // Two bytes of padding read as an exchange.
    const gboolean pads = is_named(&parsed, "xchg") && strstr(text, "%ax,%ax");
    const Mnemonic *mnemonic = mnemonic_find(mnemonics, &known, pads ? "nop" : parsed.name);
    operation->name = g_str_hash(parsed.name);
    operation->classes = mnemonic->classes | (parsed.is_indirect ? CLASS_INDIRECT : 0);
    operation->latency = mnemonic->latency;
    if (parsed.repeats && strstr(text, "%es:")) {
        operation->classes = CLASS_STRING;
        operation->latency = 30;
        operation->reads = operation->writes =
            register_bit(RCX) | register_bit(RSI) | register_bit(RDI);
        return;
    }
    if (parsed.count && !operation_is(operation, CLASS_NOP)) {
        read_operands(&parsed, mnemonic, operation);
        read_result(&parsed, operation);
        read_widths(&parsed, mnemonic, operation);
    }
    operation->reads |= mnemonic->flags & FLAGS_READ ? register_bit(FLAGS) : 0;
    operation->writes |= mnemonic->flags & FLAGS_WRITTEN ? register_bit(FLAGS) : 0;
    read_implied_operands(&parsed, operation);
}

static const Spelling spellings[] = {
    {CLASS_CALL | CLASS_INDIRECT, "call.*[*]"},
    {CLASS_JUMP | CLASS_INDIRECT, "(notrack )?jmp.*[*]"},
    {CLASS_CALL, "call.*"},
    {CLASS_CONDITIONAL_MOVE, "cmov"},
    {CLASS_DIVISION, "[iv]?div"},
    {CLASS_STRING, "rep.*(movs|stos|cmps|scas)"},
    {0},
};

const Architecture x86_64_architecture = {
    .format = "elf64-x86-64",
    .cpu = "x86_64",
    .llvm_name = "X86",
    .spellings = spellings,
    .decode = decode,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .preserved = 1U << RBX | 1U << RSP | 1U << RBP | 0xfU << R12,
    .arguments = 1U << RDI | 1U << RSI | 1U << XMM0,
    .edit = x86_64_edit,
};
