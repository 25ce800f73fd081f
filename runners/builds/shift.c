#include "runners/builds/shift.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/builds/family.h"
#include "runners/builds/program.h"
#include "runners/process/folder.h"

#include <string.h>

// In the order in which they were linked: those under the given path, which are numbered, or else
// those that the linker listed. NULL for none.
static char **kept_objects(const Call *link)
{
    char **objects = NULL;
    for (guint i = 0; link->report; i++) {
        // Precision 0 prints nothing for 0.
        g_autofree char *path = g_strdup_printf("%s" KEPT_ENDING "%.0u", link->report, i);
        if (i > 0 && !g_file_test(path, G_FILE_TEST_EXISTS))
            break;
        if (file_starts_with(path, "\177ELF"))
            words_append(&objects, path);
    }
    g_autofree char *report = link->report && !objects ? file_read_text(link->report) : NULL;
    g_auto(GStrv) lines = g_strsplit(report ? report : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (pattern_matches("\\.(ltrans|lto|debug\\.temp)\\.o$", *line) &&
            g_file_test(*line, G_FILE_TEST_EXISTS))
            words_append(&objects, *line);
    return objects;
}

// Whether LTO took this word in, so that the kept objects stand for it.
static gboolean went_into_lto(const Call *link, char *const *word)
{
    if (call_is_source(link, word))
        return TRUE;
    g_autofree char *path = g_canonicalize_filename(*word, link->folder);
    if (!g_str_has_suffix(*word, ".o") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    g_autoptr(Image) image = image_open(path); // bitcode is not ELF
    return !image || image_has_section(image, ".gnu.lto_") || image_has_section(image, ".llvm.lto");
}

// The kept objects come before any archive, so that none of its members is wanted again.
void shift_use_kept_objects(const Call *link, char ***result)
{
    g_auto(GStrv) kept = kept_objects(link);
    if (!kept)
        return;
    g_auto(GStrv) words = g_steal_pointer(result);
    Call view = *link;
    view.argv = words;
    for (char **word = words; *word; word++) {
        const gboolean replaced = went_into_lto(&view, word);
        if (kept && (replaced || g_str_has_suffix(*word, ".a") || g_str_has_prefix(*word, "-l"))) {
            words_extend(result, WORDS(kept));
            g_clear_pointer(&kept, g_strfreev);
        }
        if (!replaced)
            words_append(result, *word);
    }
    words_append(result, "-fno-lto");
}

// GNU linkers put .text.unlikely before all other code. LLD may sort code by the profile, but its
// .text starts where read-only data ends.
char **shift_add_padding(Build *build, const Call *link, guint bytes)
{
    const char *linker = flags_linker(WORDS(link->argv));
    // As C, so that it carries the same stack and control-flow notes as the other objects.
    g_autofree char *text =
        g_strdup_printf("__asm__(\".pushsection %s\\n.globl optmatrix_padding\\noptmatrix_padding: "
                        ".skip %u\\n.popsection\");\n",
                        linker && strstr(linker, "lld") ? ".optmatrix_padding,\\\"a\\\""
                                                        : ".text.unlikely,\\\"ax\\\"",
                        bytes);
    g_autofree char *object = program_add_helper(build, "padding", text);
    return words_concat((const char *[]){object, "-Wl,-u,optmatrix_padding", NULL}, NULL);
}
