#include "runners/binary/origins.h"

#include "matrix/owner.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

enum { MOST_SYMBOLS = 200 };

DEFINE_FREE(Origin, origin_free, source, symbols)

// Only local symbols are grouped by file, so every file gets all of the global ones.
static void add_origins(GPtrArray *origins, Elf *elf, const char *own_name)
{
    g_auto(GStrv) sources = NULL;
    g_auto(GStrv) functions = g_new0(char *, 1);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0, kept = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE && strchr(name, '.'))
                words_append(&sources, strchr(name, '/') ? strrchr(name, '/') + 1 : name);
            if (name && symbol.st_info == GELF_ST_INFO(STB_GLOBAL, STT_FUNC) &&
                symbol.st_shndx != SHN_UNDEF && kept++ < MOST_SYMBOLS)
                words_append(&functions, name);
        }
    }
    if (!sources)
        words_append(&sources, own_name);
    for (char **source = sources; *source; source++)
        g_ptr_array_add(origins, NEW(Origin, g_strdup(*source), g_strdupv(functions)));
}

GPtrArray *origins_of(const char *path)
{
    GPtrArray *origins = g_ptr_array_new_with_free_func((GDestroyNotify)origin_free);
    g_autofree char *name = g_path_get_basename(path);
    elf_version(EV_CURRENT);
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    const gboolean is_archive = elf_kind(elf) == ELF_K_AR;
    if (elf && (elf_kind(elf) == ELF_K_ELF || file_starts_with(path, "BC\xc0\xde")))
        add_origins(origins, elf, name);
    Elf_Cmd next = ELF_C_READ_MMAP;
    for (Elf *member; is_archive && (member = elf_begin(file, next, elf)); elf_end(member)) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        if (header && *header->ar_name != '/')
            add_origins(origins, member, header->ar_name);
        next = elf_next(member);
    }
    elf_end(elf);
    return origins;
}
