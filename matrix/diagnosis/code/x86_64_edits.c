// Replacements for single x86-64 instructions, in AT&T syntax. Each is meant to compute the same,
// which only the output check can confirm.
#include "matrix/diagnosis/code/operation.h"

#include "matrix/pattern.h"

#include <string.h>

enum { XMM0 = 16, XMM_COUNT = 16, XMM_BYTES = 16 };
// How many bytes longer than the instruction each piece of a replacement can be.
enum { CLEARING_BYTES = 6, PIECE_BYTES = 7 };

// The mnemonic with any immediate, the address, and the operands after it.
#define WITH_ADDRESS "^(\\w+ +(?:\\$\\w+,)?)(-?\\w*\\([^)]*\\)),(\\S+)"

static const char *const long_names[] = {"eax",  "ecx",  "edx",  "ebx", "esp",  "ebp",
                                         "esi",  "edi",  "r8d",  "r9d", "r10d", "r11d",
                                         "r12d", "r13d", "r14d", "r15d"};

static char *clear_first(const Operation *operation, const char *text)
{
    const int number = g_bit_nth_lsf(operation->merges, -1);
    // A move leaves the flags as they are.
    if (number < XMM0)
        return g_strdup_printf("mov $0,%%%s; %s", long_names[number], text);
    return g_strdup_printf("%s %%xmm%d,%%xmm%d; %s", *text == 'v' ? "pxor" : "xorps", number - XMM0,
                           number - XMM0, text);
}

// The pieces go into a spare vector register, which then stands for the memory.
static char *split_load(const Operation *load, guint piece, Registers unused, char *const *parts)
{
    static const char *const inserts[] = {
        [1] = "pinsrb", [2] = "pinsrw", [4] = "pinsrd", [8] = "pinsrq"};
    const int spare = g_bit_nth_msf(unused >> XMM0 & ((1U << XMM_COUNT) - 1), -1);
    const gboolean is_plain = pattern_matches("^mov[dq]? ", parts[1]) && !strstr(parts[3], "mm");
    if (spare < 0 || piece >= MIN(load->bytes, G_N_ELEMENTS(inserts)) || !inserts[piece] ||
        load->bytes > XMM_BYTES || !(is_plain || strstr(parts[3], "%xmm")))
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "pxor %%xmm%d,%%xmm%d; ", spare, spare);
    for (guint i = 0; i * piece < load->bytes; i++)
        g_string_append_printf(text, "%s $%u,%u%s%s,%%xmm%d; ", inserts[piece], i, i * piece,
                               *parts[2] == '(' ? "" : "+", parts[2], spare);
    const char *name = parts[1];
    if (is_plain)
        name = load->bytes == sizeof(guint64) ? "movq " : "movd ";
    g_string_append_printf(text, "%s%%xmm%d,%s", name, spare, parts[3]);
    return g_string_free(text, FALSE);
}

// Only a partner that writes 32 or 64 bits is followed, so that no false dependency comes of it.
static char *load_as(const Operation *load, const Operation *partner, char *const *parts)
{
    g_auto(GStrv) model = pattern_first(WITH_ADDRESS, partner->row->text);
    const char *name = long_names[g_bit_nth_lsf(load->writes, -1) % XMM0];
    if (!model || partner->merges)
        return NULL;
    if (pattern_matches("^%e|d$", model[3]))
        return g_strdup_printf("%s%s,%%%s", model[1], parts[2], name);
    g_autofree char *whole = pattern_replace("^[er](\\D\\w|\\d+)d?$", name, "r\\1");
    return g_strdup_printf("%s%s,%%%s", model[1], parts[2], whole);
}

// A processor makes such a copy by renaming, in no time. It is no longer than the original, since
// padding would slow a loop that has many.
static char *copy_whole(const Operation *operation, const char *text)
{
    const int from = g_bit_nth_lsf(operation->reads, -1), to = g_bit_nth_lsf(operation->writes, -1);
    if (from < 0 || to < 0 || (from < XMM0) != (to < XMM0))
        return NULL;
    if (to < XMM0)
        return from == to ? g_strdup("nop")
                          : g_strdup_printf("mov %%%s,%%%s", long_names[from], long_names[to]);
    return g_strdup_printf("%smovapd %%xmm%d,%%xmm%d", *text == 'v' ? "v" : "", from - XMM0,
                           to - XMM0);
}

char *x86_64_edit(CodeEdit edit, const Operation *operation, const Operation *partner,
                  Registers unused, guint *bytes)
{
    g_autofree char *text = pattern_replace(" *#.*", operation->row->text, "");
    g_auto(GStrv) parts = pattern_first(WITH_ADDRESS, text);
    *bytes = (guint)operation->row->bytes + CLEARING_BYTES;
    if (edit == EDIT_CLEAR_FIRST)
        return clear_first(operation, text);
    if (edit == EDIT_COPY_WHOLE) {
        *bytes = (guint)operation->row->bytes;
        return copy_whole(operation, text);
    }
    if (!parts)
        return NULL;
    if (edit == EDIT_AS_PARTNER) {
        *bytes = (guint)operation->row->bytes + 1;
        return load_as(operation, partner, parts);
    }
    *bytes +=
        operation->bytes / MAX(partner->bytes, 1) * ((guint)operation->row->bytes + PIECE_BYTES);
    return split_load(operation, partner->bytes, unused, parts);
}
