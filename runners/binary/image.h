// An ELF file: its sections, and its functions by address. The adapter for libelf and libdwfl.
#pragma once

#include <elfutils/libdwfl.h>
#include <gelf.h>
#include <glib.h>

// Any struct that starts with a Span can be sorted and searched by address.
typedef struct {
    guint64 start, end;
} Span;

void spans_sort(GArray *spans);
// The last that starts at or before `address`, if it reaches that far; else NULL.
void *spans_find(const GArray *spans, guint64 address);

typedef struct {
    Span span;
    const char *name; // as the linker has it
    gboolean is_local;
} Symbol;

typedef struct {
    Dwfl *session; // owns the rest; NULL for the vDSO, which is only `elf`
    Dwfl_Module *module;
    Elf *elf;
    GElf_Ehdr header;
    gboolean is_object; // no program or shared library; its sections have been given addresses
    GArray *symbols;    // Symbol; read at the first need
} Image;

// NULL unless it is a readable ELF file.
Image *image_open(const char *path);
// The code that the kernel maps into every process.
Image *image_open_vdso(void);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

typedef struct {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name; // borrowed
} Section;

// Steps `section` on from all zeros. FALSE after the last, and for a NULL image.
gboolean image_next_section(const Image *image, Section *section);
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name cannot have them.
#define sections_for_each(section, image)                                                          \
    for (Section section = {0}; image_next_section(image, &(section));)
gboolean image_has_section(const Image *image, const char *prefix);
// A section's bytes, with a newline for each NUL. NULL when there is none. The caller frees it.
char *image_section_text(const Image *image, const char *name);
// The name of the section of code that holds it, borrowed;  or NULL.
const char *image_section_at(const Image *image, guint64 address, GElf_Shdr *header);
// Whether it is in a PLT.
gboolean image_is_stub(const Image *image, guint64 address);
// The loaded bytes from `address` on, borrowed; NULL unless the file has `size` of them.
const guint8 *image_bytes(const Image *image, guint64 address, gsize size);
// Borrowed; NULL without debug information.
Dwarf *image_dwarf(const Image *image);
// Where a byte of the file is, as the symbols count addresses.
guint64 image_address(const Image *image, guint64 offset);
// Functions by address, one name for each. Borrowed.
const GArray *image_symbols(Image *image);
