#include "runners/binary/image.h"

#include "matrix/sort.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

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

static int find_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                              const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                              const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                              GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

// In an object file every section starts at 0, and the debug information awaits relocation.
static void lay_out(Image *image, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file,
                                             .section_address = dwfl_offline_section_address};
    elf_end(image->elf);
    image->layout = dwfl_begin(&callbacks);
    image->module = dwfl_report_offline(image->layout, path, path, -1);
    dwfl_report_end(image->layout, NULL, NULL);
    GElf_Addr bias = 0;
    image->elf = dwfl_module_getelf(image->module, &bias);
}

Image *image_open(const char *path)
{
    elf_version(EV_CURRENT);
    g_autoptr(Image) image = g_new0(Image, 1);
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(image->elf, &header) && header.e_type == ET_REL)
        lay_out(image, path);
    return elf_kind(image->elf) == ELF_K_ELF ? g_steal_pointer(&image) : NULL;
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
    *image = (Image){.descriptor = -1, .elf = elf_memory((char *)header, size)};
    return image;
}

void image_free(Image *image)
{
    for (Image *next = NULL; image; image = next) {
        next = image->debug;
        g_clear_pointer(&image->symbols, g_array_unref);
        if (image->layout) {
            dwfl_end(image->layout);
        } else {
            dwarf_end(image->dwarf);
            elf_end(image->elf);
        }
        if (image->descriptor >= 0)
            close(image->descriptor);
        g_free(image);
    }
}

const char *image_next_section(const Image *image, Elf_Scn **section, GElf_Shdr *header)
{
    size_t names = 0;
    *section = elf_nextscn(image->elf, *section);
    if (!*section || !gelf_getshdr(*section, header) || elf_getshdrstrndx(image->elf, &names) != 0)
        return NULL;
    const char *name = elf_strptr(image->elf, names, header->sh_name);
    return name ? name : "";
}

gboolean image_is_linked(const Image *image)
{
    GElf_Ehdr header;
    return gelf_getehdr(image->elf, &header) &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

gboolean image_has_section(const Image *image, const char *prefix)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; (name = image_next_section(image, &section, &header));)
        if (g_str_has_prefix(name, prefix))
            return TRUE;
    return FALSE;
}

const char *image_section_at(const Image *image, guint64 address, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    GElf_Shdr unwanted;
    header = header ? header : &unwanted;
    for (const char *name; (name = image_next_section(image, &section, header));)
        if ((header->sh_flags & SHF_EXECINSTR) && address - header->sh_addr < header->sh_size)
            return name;
    return NULL;
}

gboolean image_is_stub(const Image *image, guint64 address)
{
    const char *section = image_section_at(image, address, NULL);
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

guint image_machine(const Image *image)
{
    GElf_Ehdr header;
    return gelf_getehdr(image->elf, &header) ? header.e_machine : EM_NONE;
}

Dwarf *image_dwarf(Image *image)
{
    Dwarf_Addr bias = 0;
    if (!image->dwarf && image_has_section(image, ".debug_"))
        image->dwarf = image->layout ? dwfl_module_getdwarf(image->module, &bias)
                                     : dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    return image->dwarf;
}

guint64 image_address(const Image *image, guint64 offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return G_MAXUINT64;
}

static void read_symbols(const Image *image, GElf_Word type, GArray *symbols)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    while (image_next_section(image, &section, &header)) {
        Elf_Data *data = header.sh_type == type ? elf_getdata(section, NULL) : NULL;
        GElf_Sym entry;
        for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
            GElf_Shdr home;
            if (image->layout && gelf_getshdr(elf_getscn(image->elf, entry.st_shndx), &home))
                entry.st_value += home.sh_addr;
            const Symbol symbol = {{entry.st_value, entry.st_value + entry.st_size},
                                   elf_strptr(image->elf, header.sh_link, entry.st_name),
                                   GELF_ST_BIND(entry.st_info) == STB_LOCAL};
            const int kind = GELF_ST_TYPE(entry.st_info);
            if ((kind == STT_FUNC || kind == STT_GNU_IFUNC) && entry.st_shndx != SHN_UNDEF &&
                entry.st_size > 0 && symbol.name && *symbol.name)
                g_array_append_val(symbols, symbol);
        }
    }
}

static Image *open_debug_file(const Image *image)
{
    const void *id = NULL;
    const gssize size = dwelf_elf_gnu_build_id(image->elf, &id);
    if (size < 2)
        return NULL;
    g_autoptr(GString) path = g_string_new("/usr/lib/debug/.build-id/");
    for (gssize i = 0; i < size; i++)
        g_string_append_printf(path, "%02x%s", ((const guint8 *)id)[i], i ? "" : "/");
    return image_open(g_string_append(path, ".debug")->str);
}

// Of several names for one address, the one that people use: "malloc", not "__libc_malloc".
static gboolean is_better_name(const Symbol *a, const Symbol *b)
{
    if (a->is_local != b->is_local)
        return b->is_local;
    const gsize length_a = strlen(a->name), length_b = strlen(b->name);
    return length_a != length_b ? length_a < length_b : strcmp(a->name, b->name) < 0;
}

const GArray *image_symbols(Image *image)
{
    if (image->symbols)
        return image->symbols;
    GArray *symbols = image->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    read_symbols(image, SHT_SYMTAB, symbols);
    if (symbols->len == 0 && (image->debug = open_debug_file(image)))
        read_symbols(image->debug, SHT_SYMTAB, symbols);
    if (symbols->len == 0)
        read_symbols(image, SHT_DYNSYM, symbols);
    spans_sort(symbols);

    guint kept = 0;
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol symbol = g_array_index(symbols, Symbol, i);
        Symbol *last = kept ? &g_array_index(symbols, Symbol, kept - 1) : NULL;
        if (!last || last->span.start != symbol.span.start)
            g_array_index(symbols, Symbol, kept++) = symbol;
        else if (is_better_name(&symbol, last))
            *last = symbol;
    }
    return g_array_set_size(symbols, kept);
}
