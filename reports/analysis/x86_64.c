// x86-64, in AT&T syntax: the destination comes last.
#include "reports/analysis/traits.h"

#include <string.h>

typedef struct {
    char mnemonic[32];
    char operands[128];
} Parsed;

// Called a dozen times for each instruction, so it looks only where the first letter fits.
static gboolean is_listed(const char *word, const char *list, gboolean as_prefix)
{
    for (const char *item = list; *word && (item = strchr(item, *word)); item++) {
        if (item > list && item[-1] != ' ')
            continue;
        const gsize length = strcspn(item, " ");
        if (strncmp(word, item, length) == 0 && (as_prefix || !word[length]))
            return TRUE;
    }
    return FALSE;
}

static Parsed parse(const char *text)
{
    Parsed parsed;
    do {
        const gsize length = strcspn(text, " ");
        g_strlcpy(parsed.mnemonic, text, MIN(length + 1, sizeof parsed.mnemonic));
        text += length + strspn(text + length, " ");
    } while (*text &&
             is_listed(parsed.mnemonic,
                       "notrack bnd lock rep repz repnz cs ds data16 addr32 {vex} {evex}", FALSE));
    g_strlcpy(parsed.operands, text, MIN(strcspn(text, " ") + 1, sizeof parsed.operands));
    return parsed;
}

// A slot such as "-0x70(%rsp)", or NULL. An indexed one is an array, which no register could hold.
static char *find_slot(const Parsed *parsed, gboolean has_frame_pointer, gboolean *is_destination)
{
    const char *base = strstr(parsed->operands, "(%rsp)");
    if (!base && has_frame_pointer)
        base = strstr(parsed->operands, "(%rbp)");
    if (!base)
        return NULL;
    const char *start = base, *end = base + strlen("(%rsp)");
    while (start > parsed->operands && !strchr(",*", start[-1]))
        start--;
    *is_destination = !*end || *end == '{';
    return g_strndup(start, (gsize)(end - start));
}

static guint read_stack_access(const Parsed *parsed, gboolean has_frame_pointer,
                               GHashTable *addressed)
{
    gboolean is_destination = FALSE;
    g_autofree char *slot = find_slot(parsed, has_frame_pointer, &is_destination);
    if (!slot || g_hash_table_contains(addressed, slot) ||
        is_listed(parsed->mnemonic, "nop prefetch", TRUE))
        return 0;
    if (!is_destination ||
        is_listed(parsed->mnemonic, "cmp test call jmp push mul imul div idiv", TRUE))
        return 1U << TRAIT_RELOAD;
    if (is_listed(parsed->mnemonic, "mov vmov kmov set vextract vpextr pextr", TRUE))
        return parsed->operands[0] == '$' ? 0 : 1U << TRAIT_SPILL;
    return 1U << TRAIT_SPILL | 1U << TRAIT_RELOAD;
}

// Scalar floating point uses packed instructions too: to copy, clear, negate and select.
static guint read_vector_bits(const Parsed *parsed, gboolean on_stack)
{
    const char *operands = parsed->operands,
               *name = parsed->mnemonic + (parsed->mnemonic[0] == 'v');
    const guint bits = strstr(operands, "%zmm")   ? 512
                       : strstr(operands, "%ymm") ? 256
                       : strstr(operands, "%xmm") ? 128
                                                  : 0;
    const gboolean packed =
        *name == 'p' || g_str_has_suffix(name, "ps") || g_str_has_suffix(name, "pd") ||
        is_listed(name, "movdq cvtps2dq cvttps2dq cvtpd2dq cvttpd2dq broadcast gather", TRUE);
    if (bits != 128 || !packed)
        return bits == 128 ? 0 : bits;
    if (is_listed(name, "mov", TRUE))
        return strchr(operands, '(') && !on_stack && !is_listed(name, "movl movh", TRUE) ? bits : 0;
    const gsize first = strcspn(operands, ",");
    const gboolean clears = operands[first] && strncmp(operands, operands + first + 1, first) == 0;
    return is_listed(name, "xorp andp andnp orp blendvp", TRUE) ||
                   (clears && is_listed(name, "pxor", TRUE))
               ? 0
               : bits;
}

static Traits read_one(const Parsed *parsed, gboolean has_frame_pointer, GHashTable *addressed)
{
    const char *name = parsed->mnemonic;
    Traits traits = {read_stack_access(parsed, has_frame_pointer, addressed), 0,
                     is_listed(name, "jmp ret ud2", TRUE)};
    traits.vector_bits = read_vector_bits(parsed, traits.mask != 0);
    if (traits.vector_bits)
        traits.mask |= 1U << TRAIT_VECTOR;
    if (is_listed(name, "call", TRUE))
        traits.mask |= 1U << (parsed->operands[0] == '*' ? TRAIT_INDIRECT_CALL : TRAIT_CALL);
    if (is_listed(name, "div idiv vdiv fdiv", TRUE))
        traits.mask |= 1U << TRAIT_DIVISION;
    return traits;
}

static void read_symbol(const char *const *texts, guint count, Traits *traits)
{
    g_autofree Parsed *parsed = g_new0(Parsed, count);
    gboolean has_frame_pointer = FALSE;
    for (guint i = 0; i < count; i++) {
        parsed[i] = parse(texts[i]);
        has_frame_pointer |=
            strcmp(parsed[i].mnemonic, "mov") == 0 && strcmp(parsed[i].operands, "%rsp,%rbp") == 0;
    }
    // A slot whose address is taken is a variable that has to be in memory.
    g_autoptr(GHashTable) addressed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        char *slot = is_listed(parsed[i].mnemonic, "lea", TRUE)
                         ? find_slot(&parsed[i], has_frame_pointer, &(gboolean){FALSE})
                         : NULL;
        if (slot)
            g_hash_table_add(addressed, slot);
    }
    for (guint i = 0; i < count; i++)
        traits[i] = read_one(&parsed[i], has_frame_pointer, addressed);
}

const Architecture x86_64_architecture = {"elf64-x86-64", read_symbol};
