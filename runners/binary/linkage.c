#include "runners/binary/linkage.h"

#include "matrix/owner.h"

#include <string.h>

enum { X86_CALL = 0xe8, X86_JUMP = 0xe9, X86_INDIRECT = 0xff, X86_CALL_SLOT = 0x15 };
enum { X86_JUMP_SLOT = 0x25, X86_STUB_BYTES = 16, ARM_PAGE_BITS = 12 };
#define ARM_LANDING_PAD 0xd503245fU

typedef struct {
    Span span;
    const char *name;
} Stub;

struct Linkage {
    Image *image;
    gboolean is_arm;
    GHashTable *slots;   // an address to a name
    GHashTable *exports; // a name to an address
    GArray *stubs;       // Stub
};

static guint32 word_at(const Linkage *linkage, guint64 address)
{
    const guint8 *bytes = image_bytes(linkage->image, address, sizeof(guint32));
    guint32 word = 0;
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_LE(word);
}

static guint64 sign_extend(guint64 value, guint bits)
{
    const guint64 sign = 1ULL << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

// For an x86 instruction that ends with a 32-bit displacement.
static guint64 displaced(const Linkage *linkage, guint64 next)
{
    return next + sign_extend(word_at(linkage, next - 4), 32);
}

// The destination of a direct call, or of a direct jump, that ends before `next`; else 0.
static guint64 branch_target(const Linkage *linkage, guint64 next, gboolean is_call)
{
    if (linkage->is_arm) {
        const guint32 word = word_at(linkage, next - 4), opcode = is_call ? 0x25 : 0x05;
        return word >> 26 == opcode ? next - 4 + 4 * sign_extend(word, 26) : 0;
    }
    const guint8 opcode = is_call ? X86_CALL : X86_JUMP;
    return (guint8)word_at(linkage, next - 5) == opcode ? displaced(linkage, next) : 0;
}

// The slot of an x86 call or jump through `*slot(%rip)` at this address; else 0.
static guint64 slot_used_at(const Linkage *linkage, guint64 address, guint8 kind)
{
    const gboolean fits = (guint16)word_at(linkage, address) == (X86_INDIRECT | kind << 8);
    return !linkage->is_arm && fits ? displaced(linkage, address + 6) : 0;
}

// The slot that `jmp *slot(%rip)`, or `adrp x16` and `ldr x17`, at this address reads; else 0.
static guint64 slot_read_at(const Linkage *linkage, guint64 address)
{
    if (!linkage->is_arm)
        return slot_used_at(linkage, address, X86_JUMP_SLOT);
    const guint32 page = word_at(linkage, address), load = word_at(linkage, address + 4);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    const guint64 pages = sign_extend((page >> 5) << 2 | (page >> 29 & 3), 21);
    return (((address >> ARM_PAGE_BITS) + pages) << ARM_PAGE_BITS) + 8ULL * (load >> 10 & 0xfff);
}

static const char *dynamic_name(const Linkage *linkage, gsize table, gsize index, GElf_Sym *entry)
{
    Elf_Scn *section = elf_getscn(linkage->image->elf, table);
    GElf_Shdr header;
    return gelf_getshdr(section, &header) &&
                   gelf_getsym(elf_getdata(section, NULL), (int)index, entry)
               ? elf_strptr(linkage->image->elf, header.sh_link, entry->st_name)
               : NULL;
}

static void read_slots(Linkage *linkage, const Section *section)
{
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        const gsize index = GELF_R_SYM(relocation.r_info), type = GELF_R_TYPE(relocation.r_info);
        GElf_Sym entry;
        const char *name =
            index ? dynamic_name(linkage, section->header.sh_link, index, &entry) : NULL;
        if (type == (linkage->is_arm ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE)) {
            const Symbol *chooser =
                spans_find(image_symbols(linkage->image), (guint64)relocation.r_addend);
            name = chooser ? chooser->name : NULL;
        }
        if (name)
            g_hash_table_insert(linkage->slots, GSIZE_TO_POINTER(relocation.r_offset),
                                (gpointer)name);
    }
}

static void read_exports(Linkage *linkage, Elf_Scn *section)
{
    GElf_Sym entry;
    const char *name = NULL;
    for (gsize i = 1; (name = dynamic_name(linkage, elf_ndxscn(section), i, &entry)); i++)
        if (entry.st_shndx != SHN_UNDEF)
            g_hash_table_insert(linkage->exports, (gpointer)name, GSIZE_TO_POINTER(entry.st_value));
}

static void read_stubs(Linkage *linkage, const GElf_Shdr *header)
{
    const guint64 end = header->sh_addr + header->sh_size;
    for (guint64 at = header->sh_addr; at < end; at += linkage->is_arm ? 4 : 1) {
        const char *name = linkage_slot(linkage, slot_read_at(linkage, at));
        // It may begin with a landing pad, and on x86 with other things up to its alignment.
        const guint64 pad_bytes = word_at(linkage, at - 4) == ARM_LANDING_PAD ? 4 : 0;
        const guint64 start = at - (linkage->is_arm ? pad_bytes : (at - header->sh_addr) % 8);
        const Stub stub = {{start, MIN(end, start + X86_STUB_BYTES + (linkage->is_arm ? 8 : 0))},
                           name};
        if (name)
            g_array_append_val(linkage->stubs, stub);
    }
}

Linkage *linkage_new(Image *image)
{
    Linkage *linkage =
        NEW(Linkage, image, image->header.e_machine == EM_AARCH64, g_hash_table_new(NULL, NULL),
            g_hash_table_new(g_str_hash, g_str_equal), g_array_new(FALSE, FALSE, sizeof(Stub)));
    sections_for_each (section, image)
        if (section.header.sh_type == SHT_RELA && (section.header.sh_flags & SHF_ALLOC))
            read_slots(linkage, &section);
        else if (section.header.sh_type == SHT_DYNSYM)
            read_exports(linkage, section.handle);
    sections_for_each (section, image)
        if ((section.header.sh_flags & SHF_EXECINSTR) &&
            image_is_stub(image, section.header.sh_addr))
            read_stubs(linkage, &section.header);
    spans_sort(linkage->stubs);
    return linkage;
}

void linkage_free(Linkage *linkage)
{
    RELEASE(linkage, slots, exports, stubs);
    g_free(linkage);
}

const char *linkage_stub(const Linkage *linkage, guint64 address)
{
    const Stub *stub = spans_find(linkage->stubs, address);
    return stub ? stub->name : NULL;
}

const char *linkage_slot(const Linkage *linkage, guint64 address)
{
    return g_hash_table_lookup(linkage->slots, GSIZE_TO_POINTER(address));
}

// x86 is read backwards here, so only the very start of something shows that it was read right.
static gboolean is_entry(const Linkage *linkage, guint64 address)
{
    const Span *span = spans_find(linkage->stubs, address);
    span = span ? span : spans_find(image_symbols(linkage->image), address);
    return span && span->start == address;
}

guint64 linkage_call_target(const Linkage *linkage, guint64 next)
{
    const guint64 target = branch_target(linkage, next, TRUE);
    if (target && is_entry(linkage, target))
        return target;
    const guint64 slot = slot_used_at(linkage, next - 6, X86_CALL_SLOT);
    return linkage_slot(linkage, slot) ? slot : 0;
}

// The function outside the file that a jump ending before `next` goes to, or NULL.
static const char *jump_out(const Linkage *linkage, guint64 next)
{
    const guint64 target = branch_target(linkage, next, FALSE);
    if (target && is_entry(linkage, target))
        return linkage_stub(linkage, target);
    return linkage_slot(linkage, slot_used_at(linkage, next - 6, X86_JUMP_SLOT));
}

guint64 linkage_tail_call(const Linkage *linkage, const Symbol *symbol, const char **name)
{
    guint64 site = 0;
    const char *found = NULL;
    for (guint64 next = symbol->span.start + 4; next <= symbol->span.end;
         next += linkage->is_arm ? 4 : 1) {
        const char *target = jump_out(linkage, next);
        if (!target || (*name && strcmp(target, *name) != 0))
            continue;
        if (found && strcmp(found, target) != 0)
            return 0;
        found = target;
        site = site ? site : next - 1;
    }
    *name = found ? found : *name;
    return site;
}

guint64 linkage_export(const Linkage *linkage, const char *name)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(linkage->exports, name));
}
