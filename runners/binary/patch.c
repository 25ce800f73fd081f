#include "runners/binary/patch.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "runners/binary/objdump.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

enum { PAGE_BYTES = 4096, LINE_BYTES = 64, JUMP_BYTES = 5, JUMP_OPCODE = 0xe9 };

typedef struct {
    Object *object;
    const GArray *patches;
    guint64 start;     // of the new segment
    GPtrArray *moved;  // Symbol
    GString *assembly; // a table of where each of those now starts, and then their code
} Patcher;

static const Patch *find_patch(const Patcher *patcher, guint64 address)
{
    array_for_each (const Patch, patch, patcher->patches)
        if (patch->address == address)
            return patch;
    return NULL;
}

// An address outside the new code is written as a distance from its start, which leaves the
// assembler nothing to relocate.
static char *name_address(const Patcher *patcher, const Symbol *within, const char *digits)
{
    const guint64 address = g_ascii_strtoull(digits, NULL, 16);
    if (within && address >= within->span.start && address < within->span.end)
        return g_strdup_printf("at%" G_GINT64_MODIFIER "x", address);
    return g_strdup_printf("start-%" G_GUINT64_FORMAT, patcher->start - address);
}

// NULL for an instruction that means the same at any address.
static char *move_instruction(const Patcher *patcher, const Symbol *symbol, const Decoded *decoded,
                              const char *replacement)
{
    g_auto(GStrv) reference = pattern_first("^(.*\\(%rip\\).*?) *# (\\w+)", decoded->text);
    g_auto(GStrv) jump = pattern_first("^([\\w ]+ )(\\w+) <", decoded->text);
    if (reference) {
        g_autofree char *address = name_address(patcher, NULL, reference[2]);
        return pattern_replace("-?0x\\w+(?=\\(%rip\\))", replacement ? replacement : reference[1],
                               address);
    }
    if (!jump || replacement)
        return g_strdup(replacement);
    g_autofree char *target = name_address(patcher, symbol, jump[2]);
    return g_strconcat(jump[1], target, NULL);
}

static gboolean add_function(const Patcher *patcher, const Symbol *symbol)
{
    GString *out = patcher->assembly;
    const char *architecture = NULL;
    g_autoptr(GArray) instructions = objdump_range(patcher->object, symbol->span, &architecture);
    g_string_append_printf(out, ".balign %d\n.skip %d\n", LINE_BYTES,
                           (int)(symbol->span.start % LINE_BYTES));
    array_for_each (const Decoded, decoded, instructions) {
        const guint64 address = decoded->span.start, size = decoded->span.end - address;
        const Patch *patch = find_patch(patcher, address);
        g_autofree char *text =
            move_instruction(patcher, symbol, decoded, patch ? patch->text : NULL);
        const guint8 *bytes = image_bytes(patcher->object->image, address, size);
        g_string_append_printf(out, "at%" G_GINT64_MODIFIER "x: 0: %s", address, text ? text : "");
        for (guint i = 0; !text && bytes && i < size; i++)
            g_string_append_printf(out, ".byte %u; ", bytes[i]);
        if (patch)
            g_string_append_printf(out, "\n.nops %u-(.-0b)", patch->bytes);
        g_string_append_c(out, '\n');
    }
    return instructions->len > 0 && symbol->span.end - symbol->span.start >= JUMP_BYTES;
}

// The bytes of the new segment; NULL when it cannot be made.
static GString *assemble(const Patcher *patcher, const char *output)
{
    pointers_for_each (const Symbol, symbol, patcher->moved)
        g_string_append_printf(patcher->assembly, ".long at%" G_GINT64_MODIFIER "x-start\n",
                               symbol->span.start);
    pointers_for_each (const Symbol, symbol, patcher->moved)
        if (!add_function(patcher, symbol))
            return NULL;
    g_autofree char *source = g_strconcat(output, ".s", NULL);
    g_autofree char *object = g_strconcat(output, ".o", NULL);
    if (!g_file_set_contents(source, patcher->assembly->str, -1, NULL))
        return NULL;
    g_autofree char *said = child_query((const char *[]){"as", source, "-o", object, NULL}, NULL);
    g_autofree char *copied =
        said ? child_query((const char *[]){"objcopy", "-O", "binary", "-j", ".text", object, NULL},
                           NULL)
             : NULL;
    return copied ? file_read_bytes(object) : NULL;
}

static guint64 round_to_page(guint64 bytes)
{
    return (bytes / PAGE_BYTES + 1) * PAGE_BYTES;
}

static void redirect(GString *file, const Elf64_Phdr *segment, guint64 from, guint64 to)
{
    if (segment->p_type != PT_LOAD || from - segment->p_vaddr >= segment->p_filesz)
        return;
    const gint32 distance = (gint32)(to - from - JUMP_BYTES);
    char *at = file->str + segment->p_offset + (from - segment->p_vaddr);
    *at = (char)JUMP_OPCODE;
    memcpy(at + 1, &distance, sizeof distance);
}

// The header of a note becomes that of the new segment, since the table has no room for one more.
static gboolean add_segment(Patcher *patcher, GString *file, const char *output)
{
    const Elf64_Ehdr *header = (const void *)file->str;
    Elf64_Phdr *segments = (void *)(file->str + header->e_phoff), *note = NULL;
    const guint count = header->e_phnum;
    for (Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        if (segment->p_type == PT_LOAD)
            patcher->start = round_to_page(segment->p_vaddr + segment->p_memsz);
        // Segments must stay in the order of their addresses.
        if (segment->p_type == PT_NOTE || segment->p_type == PT_LOAD)
            note = segment->p_type == PT_NOTE ? segment : NULL;
    }
    g_autoptr(GString) code = note ? assemble(patcher, output) : NULL;
    if (!code || !code->len)
        return FALSE;
    const gsize size = code->len;
    const guint32 *starts = (const void *)code->str;
    pointers_for_each (const Symbol, symbol, patcher->moved)
        for (guint i = 0; i < count; i++)
            redirect(file, &segments[i], symbol->span.start, patcher->start + starts[symbol_index]);
    const guint64 offset = round_to_page(file->len);
    *note = (Elf64_Phdr){PT_LOAD,        PF_R | PF_X, offset, patcher->start,
                         patcher->start, size,        size,   PAGE_BYTES};
    while (file->len < offset)
        g_string_append_c(file, '\0');
    g_string_append_len(file, (const char *)starts, (gssize)size);
    return TRUE;
}

gboolean patch_program(const char *path, const GArray *patches, const char *output)
{
    g_autoptr(Object) object = object_open(path, &(Program){.exe = path});
    g_autoptr(GString) file = file_read_bytes(path);
    if (!file->len || !object->image || object->image->header.e_machine != EM_X86_64)
        return FALSE;
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    array_for_each (const Patch, patch, patches) {
        const Symbol *symbol = object_symbol(object, patch->address);
        if (!symbol)
            return FALSE;
        pointers_add_once(moved, symbol);
    }
    g_autoptr(GString) assembly = g_string_new("start:\n");
    Patcher patcher = {object, patches, 0, moved, assembly};
    return add_segment(&patcher, file, output) &&
           g_file_set_contents_full(output, file->str, (gssize)file->len, 0, 0700, NULL);
}
