#include "runners/binary/image.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/words.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

// Where libdwfl takes a file to be. It is not 0, which in debug information marks discarded code.
enum { LOAD_ADDRESS = 0x10000 };

SORT_KEY(compare_spans, Span, item->start, RISING)

void spans_sort(GArray *spans)
{
    g_array_sort(spans, compare_spans);
}

void *spans_find(const GArray *spans, guint64 address)
{
    const gsize size = g_array_get_element_size((GArray *)spans);
    Span *found = NULL;
    for (gsize low = 0, high = spans->len; low < high;) {
        const gsize middle = (low + high) / 2;
        Span *span = (void *)(spans->data + middle * size);
        if (span->start <= address) {
            found = span;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found && address < found->end ? found : NULL;
}

// libdwfl lays out and relocates an object file, and finds a distribution's separate symbols.
Image *image_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    g_autoptr(Image) image = g_new0(Image, 1);
    image->session = dwfl_begin(&callbacks);
    image->module = dwfl_report_elf(image->session, path, path, -1, LOAD_ADDRESS, false);
    dwfl_report_end(image->session, NULL, NULL);
    image->elf = dwfl_module_getelf(image->module, &(GElf_Addr){0});
    gelf_getehdr(image->elf, &image->header);
    image->is_object = image->header.e_type != ET_EXEC && image->header.e_type != ET_DYN;
    return image->elf ? g_steal_pointer(&image) : NULL;
}

Image *image_open_vdso(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    ElfW(Ehdr) *header = (void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    elf_version(EV_CURRENT);
    Image *image = g_new0(Image, 1);
    const gsize size = header->e_shoff + (gsize)header->e_shnum * header->e_shentsize;
    image->elf = elf_memory((char *)header, size);
    return image;
}

void image_free(Image *image)
{
    g_clear_pointer(&image->symbols, g_array_unref);
    if (image->session)
        dwfl_end(image->session);
    else
        elf_end(image->elf);
    g_free(image);
}

gboolean image_next_section(const Image *image, Section *section)
{
    size_t names = 0;
    section->handle = image ? elf_nextscn(image->elf, section->handle) : NULL;
    if (!section->handle || !gelf_getshdr(section->handle, &section->header) ||
        elf_getshdrstrndx(image->elf, &names) != 0)
        return FALSE;
    const char *name = elf_strptr(image->elf, names, section->header.sh_name);
    section->name = name ? name : "";
    return TRUE;
}

gboolean image_has_section(const Image *image, const char *prefix)
{
    sections_for_each (section, image)
        if (g_str_has_prefix(section.name, prefix))
            return TRUE;
    return FALSE;
}

char *image_section_text(const Image *image, const char *name)
{
    sections_for_each (section, image) {
        const Elf_Data *data =
            g_strcmp0(section.name, name) == 0 ? elf_rawdata(section.handle, NULL) : NULL;
        if (!data || !data->d_buf)
            continue;
        g_auto(GStrv) strings = words_of_block(data->d_buf, data->d_size);
        return g_strjoinv("\n", strings);
    }
    return NULL;
}

const char *image_section_at(const Image *image, guint64 address, GElf_Shdr *header)
{
    sections_for_each (section, image) {
        *header = section.header;
        if ((header->sh_flags & SHF_EXECINSTR) && address - header->sh_addr < header->sh_size)
            return section.name;
    }
    return NULL;
}

gboolean image_is_stub(const Image *image, guint64 address)
{
    const char *section = image_section_at(image, address, &(GElf_Shdr){0});
    return section && (g_str_has_prefix(section, ".plt") || strcmp(section, ".iplt") == 0);
}

const guint8 *image_bytes(const Image *image, guint64 address, gsize size)
{
    gsize file_size = 0;
    const char *file = elf_rawfile(image->elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(image->elf, i, &segment); i++) {
        const guint64 offset = address - segment.p_vaddr + segment.p_offset;
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz &&
            offset < file_size && size <= file_size - offset)
            return (const guint8 *)file + offset;
    }
    return NULL;
}

Dwarf *image_dwarf(const Image *image)
{
    return image_has_section(image, ".debug_")
               ? dwfl_module_getdwarf(image->module, &(Dwarf_Addr){0})
               : NULL;
}

guint64 image_address(const Image *image, guint64 offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return G_MAXUINT64;
}

// Of two at one address, the one whose name people use: "malloc", not "__libc_malloc".
static int compare_symbols(gconstpointer a, gconstpointer b)
{
    const Symbol *x = a, *y = b;
    if (x->span.start != y->span.start)
        return ORDER(x->span.start, y->span.start);
    if (x->is_local != y->is_local)
        return x->is_local - y->is_local;
    const int by_length = ORDER(strlen(x->name), strlen(y->name));
    return by_length ? by_length : strcmp(x->name, y->name);
}

const GArray *image_symbols(Image *image)
{
    if (image->symbols)
        return image->symbols;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Symbol));
    GElf_Addr bias = 0;
    dwfl_module_getelf(image->module, &bias);
    for (int i = 1, count = dwfl_module_getsymtab(image->module); i < count; i++) {
        GElf_Sym entry = {0};
        GElf_Addr at = 0;
        const char *name = dwfl_module_getsym_info(image->module, i, &entry, &at, NULL, NULL, NULL);
        const Symbol symbol = {
            {at - bias, at - bias + entry.st_size}, name, GELF_ST_BIND(entry.st_info) == STB_LOCAL};
        const int kind = GELF_ST_TYPE(entry.st_info);
        if ((kind == STT_FUNC || kind == STT_GNU_IFUNC) && entry.st_shndx != SHN_UNDEF &&
            entry.st_size > 0 && name && *name)
            g_array_append_val(all, symbol);
    }
    g_array_sort(all, compare_symbols);
    image->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    array_for_each (const Symbol, symbol, all)
        if (symbol_index == 0 || symbol[-1].span.start != symbol->span.start)
            g_array_append_vals(image->symbols, symbol, 1);
    return image->symbols;
}
