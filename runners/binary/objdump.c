#include "runners/binary/objdump.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/text/objdump.h"
#include "runners/binary/names.h"
#include "runners/process/child.h"

#include <string.h>

#if defined __x86_64__
#define HOST_MACHINE EM_X86_64
#elif defined __aarch64__
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_NONE
#endif

static const char *program_for(guint machine)
{
    if (machine == HOST_MACHINE || (machine != EM_AARCH64 && machine != EM_X86_64))
        return "objdump";
    const char *cross =
        machine == EM_AARCH64 ? "aarch64-linux-gnu-objdump" : "x86_64-linux-gnu-objdump";
    g_autofree char *found = g_find_program_in_path(cross);
    return found ? cross : "llvm-objdump";
}

static gboolean is_branch(const char *text)
{
    static const char *const starts[] = {"call", "j",   "bnd ", "notrack ", "addr32 call",
                                         "b ",   "bl ", "blr ", "b."};
    for (gsize i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(text, starts[i]))
            return TRUE;
    return FALSE;
}

// A branch's address stands before its symbol: "1238 <f+0x18>".
static const char *find_target(Object *object, guint64 base, guint64 from, const char *text)
{
    const char *end = is_branch(text) ? strstr(text, " <") : NULL;
    if (!end)
        return NULL;
    while (end > text && g_ascii_isxdigit(end[-1]))
        end--;
    const guint64 address = base + g_ascii_strtoull(end, NULL, 16);
    const Symbol *symbol = object_symbol(object, address);
    if (symbol)
        return symbol != object_symbol(object, from) ||
                       (address == symbol->span.start &&
                        (*text == 'c' || g_str_has_prefix(text, "bl ")))
                   ? name_interned(symbol->name, "")
                   : NULL;
    const char *stub = linkage_stub(object_linkage(object), address),
               *slot = linkage_slot(object_linkage(object), address);
    if (stub)
        return name_interned(stub, "@plt");
    return slot ? name_interned(slot, "@got") : NULL;
}

GArray *objdump_range(Object *object, Span range, const char **architecture)
{
    GArray *decoded = g_array_new(FALSE, FALSE, sizeof(Decoded));
    GElf_Shdr header;
    const char *section = image_section_at(object->image, range.start, &header);
    if (!section)
        return decoded;
    const guint64 base = object->image->is_object ? header.sh_addr : 0;
    g_autofree char *start =
        g_strdup_printf("--start-address=%" G_GUINT64_FORMAT, range.start - base);
    g_autofree char *stop = g_strdup_printf("--stop-address=%" G_GUINT64_FORMAT, range.end - base);
    g_autofree char *output =
        child_query((const char *[]){program_for(object->image->header.e_machine), "-d", "-C",
                                     "--no-show-raw-insn", start, stop, "-j", section, object->path,
                                     object->image->is_object ? "-r" : NULL, NULL},
                    NULL);
    g_autofree char *format = pattern_capture("file format (\\S+)$", output);
    if (format)
        *architecture = g_intern_string(format);

    g_autoptr(GArray) instructions = objdump_parse(output);
    array_for_each (const ListedInstruction, listed, instructions) {
        const guint64 address = base + listed->address;
        if (decoded->len)
            g_array_index(decoded, Decoded, decoded->len - 1).span.end = address;
        Decoded next = {{address, range.end},
                        g_intern_string(listed->text),
                        is_branch(listed->text),
                        find_target(object, base, address, listed->text)};
        if (next.is_branch && listed->relocated)
            next.target = g_intern_string(listed->relocated);
        g_array_append_val(decoded, next);
    }
    return decoded;
}
