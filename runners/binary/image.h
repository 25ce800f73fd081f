// An ELF file: its sections, and its functions by address. The adapter for libelf.
#pragma once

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

typedef struct Image {
    int descriptor;
    Elf *elf;
    GArray *symbols;     // Symbol; read at the first need
    struct Image *debug; // a distribution's separate debug file, if that is where they came from
} Image;

// NULL unless it is a readable ELF file.
Image *image_open(const char *path);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

// Steps `section` on from NULL. Returns its name, or NULL after the last.
const char *image_next_section(const Image *image, Elf_Scn **section, GElf_Shdr *header);
gboolean image_has_section(const Image *image, const char *prefix);
// Borrowed; NULL when no section holds it.
const char *image_section_at(const Image *image, guint64 address);
// Where a byte of the file is, as the symbols count addresses.
guint64 image_address(const Image *image, guint64 offset);
// Functions by address, one name for each. Borrowed.
const GArray *image_symbols(Image *image);
