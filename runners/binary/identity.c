#include "runners/binary/identity.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/stats/estimate.h"
#include "runners/binary/image.h"
#include "runners/process/child.h"

#include <math.h>
#include <string.h>

void identity_add_without(GChecksum *sum, const char *bytes, gsize size, const char *ignored)
{
    const char *end = bytes + size;
    for (const char *found;
         ignored && (found = memmem(bytes, (gsize)(end - bytes), ignored, strlen(ignored)));
         bytes = found + strlen(ignored))
        g_checksum_update(sum, (const guchar *)bytes, found - bytes);
    g_checksum_update(sum, (const guchar *)bytes, end - bytes);
}

// FALSE for a file without any, or that is no ELF file.
static gboolean add_loaded_sections(GChecksum *sum, const char *path, const char *ignored)
{
    g_autoptr(Image) image = image_open(path);
    gboolean has_any = FALSE;
    sections_for_each (section, image) {
        const GElf_Shdr *header = &section.header;
        // With -g, the build id changes with the flags alone.
        if (!(header->sh_flags & SHF_ALLOC) || strcmp(section.name, ".note.gnu.build-id") == 0)
            continue;
        has_any = TRUE;
        const guint64 placement[] = {header->sh_addr, header->sh_size, header->sh_flags};
        g_checksum_update(sum, (const guchar *)placement, sizeof placement);
        const Elf_Data *data = elf_rawdata(section.handle, NULL);
        if (data && data->d_buf)
            identity_add_without(sum, data->d_buf, data->d_size, ignored);
    }
    return has_any;
}

// The names of the symbols, libraries and search paths that it needs, a line each. A name that ends
// another is stored only as that one's end. NULL for a static program or a script.
static char *list_needs(const char *path)
{
    g_autoptr(Image) image = image_open(path);
    g_autofree char *names = image_section_text(image, ".dynstr");
    return names && *names ? g_steal_pointer(&names) : NULL;
}

static gboolean add_libraries(GChecksum *sum, const char *path, const char *ignored)
{
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(GPtrArray) libraries = child_libraries(real ? real : path);
    pointers_for_each (const char, library, libraries)
        if (!add_loaded_sections(sum, library, ignored))
            return FALSE;
    return libraries->len > 0;
}

char *identity_digest(const char *path, const char *ignored)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *needs = list_needs(path);
    const gboolean looks_beside_itself = needs && strstr(needs, "ORIGIN");
    if (!add_loaded_sections(sum, path, ignored) ||
        (looks_beside_itself && !add_libraries(sum, path, ignored)))
        return NULL;
    return g_strdup(g_checksum_get_string(sum));
}

double identity_text_bytes(const char *path)
{
    g_autoptr(Image) image = image_open(path);
    double bytes = 0;
    sections_for_each (section, image)
        if (globs_match(".text* .bolt.org.text", section.name))
            bytes += (double)section.header.sh_size;
    return bytes > 0 ? bytes : NAN;
}

int identity_moved_bytes(const char *original, const char *shifted)
{
    g_autoptr(Image) before = image_open(original);
    g_autoptr(Image) after = image_open(shifted);
    if (!before || !after)
        return 0;
    const GArray *old = image_symbols(before), *new = image_symbols(after);
    g_autoptr(GArray) moves = values_new();
    for (guint i = 0; i < MIN(old->len, new->len); i++) {
        const Symbol *from = &g_array_index(old, Symbol, i), *to = &g_array_index(new, Symbol, i);
        if (strcmp(from->name, to->name) == 0)
            g_array_append_vals(moves, &(double){(double)to->span.start - (double)from->span.start},
                                1);
    }
    // A stripped program still says where it starts.
    return moves->len ? (int)values_median(moves)
                      : (int)(after->header.e_entry - before->header.e_entry);
}

// What follows a dot may be a hash of the path that it was built in.
static guint64 sum_functions(Image *image)
{
    guint64 sum = 0;
    array_for_each (const Symbol, symbol, image_symbols(image)) {
        g_autofree char *name = g_strndup(symbol->name, strcspn(symbol->name, "."));
        sum += g_str_hash(name) * (symbol->span.end - symbol->span.start);
    }
    return sum;
}

gboolean identity_same_functions(const char *path, const char *other_path)
{
    g_autoptr(Image) image = image_open(path);
    g_autoptr(Image) other = image_open(other_path);
    if (!image || !other)
        return !image && !other && g_file_test(other_path, G_FILE_TEST_EXISTS);
    return image_has_section(image, ".symtab") && image_has_section(other, ".symtab")
               ? sum_functions(image) == sum_functions(other)
               : identity_text_bytes(path) == identity_text_bytes(other_path);
}

#define STARTS_PROGRAMS "(exec[lv]\\w*|posix_spawnp?|popen|system|syscall)$"

gboolean identity_starts_programs(const char *path)
{
    g_autofree char *needs = list_needs(path);
    return !needs || pattern_matches(STARTS_PROGRAMS, needs);
}

Reach identity_reach(const char *path)
{
    // Any library but a language's own may do it on the program's behalf.
    static const char runs_code[] = STARTS_PROGRAMS
        "|dlm?open$|^(?!lib(c|m|pthread|rt|gcc_s|stdc\\+\\+|c\\+\\+|gomp|gfortran)\\.|ld-).*\\.so";
    g_autofree char *needs = list_needs(path);
    if (!needs || pattern_matches(runs_code, needs))
        return REACHES_CODE;
    return pattern_matches("open|filebuf|fstream", needs) ? REACHES_FILES : REACHES_NOTHING;
}
