#include "runners/builds/linker.h"

#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/builds/project/products.h"

#include <string.h>

const char *const linker_names[] = {"bfd", "gold", "lld", "mold", NULL};

// In the order of the names.
typedef struct {
    const char *package;
    const char *banner;         // in what it says of its version
    const char *section, *mark; // how it signs its output; GNU ld does not
} Linker;

static const Linker linkers[] = {
    {"binutils", "GNU ld ", NULL, NULL},
    {"binutils-gold", "GNU gold ", ".note.gnu.gold-version", "gold "},
    {"lld", "LLD ", ".comment", "LLD "},
    {"mold", "mold ", ".comment", "mold "},
};

static const Linker *linker_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(linkers); i++)
        if (g_strcmp0(name, linker_names[i]) == 0)
            return &linkers[i];
    return NULL;
}

const char *linker_package(const char *name)
{
    return linker_named(name)->package;
}

const char *linker_chosen(const Recipe *recipe)
{
    const char *name = recipe_linker(recipe);
    return recipe->checks_linker && linker_named(name) ? name : NULL;
}

char *linker_program(const Toolchain *toolchain, const Recipe *recipe)
{
    g_autofree char *name = g_strconcat("ld.", linker_chosen(recipe), NULL);
    return linker_chosen(recipe) ? toolchain_program(toolchain, name) : NULL;
}

char *linker_lacks(const Toolchain *toolchain, const Recipe *recipe)
{
    const char *name = linker_chosen(recipe);
    if (!name)
        return NULL;
    g_autofree char *question = g_strdup_printf("-fuse-ld=%s -Wl,--version", name);
    g_autofree char *banner = toolchain_ask(toolchain, question);
    if (banner && strstr(banner, linker_named(name)->banner))
        return NULL;
    g_autofree char *program = linker_program(toolchain, recipe);
    return program
               ? g_strdup_printf("this compiler does not run %s when given -fuse-ld=%s", name, name)
               : g_strdup_printf("there is no ld.%s (apt install %s)", name, linker_package(name));
}

static gboolean has_signed(const Linker *linker, const Image *image)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; (name = image_next_section(image, &section, &header));) {
        const Elf_Data *data =
            g_strcmp0(name, linker->section) == 0 ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf &&
            memmem(data->d_buf, data->d_size, linker->mark, strlen(linker->mark)))
            return TRUE;
    }
    return FALSE;
}

static char *check_signature(const char *path, const char *chosen)
{
    g_autoptr(Image) image = image_open(path);
    const char *signer = image ? linker_names[0] : chosen; // a script has no linker
    for (gsize i = 0; image && i < G_N_ELEMENTS(linkers) && signer != chosen; i++)
        if (has_signed(&linkers[i], image))
            signer = &linkers[i] == linker_named(chosen) ? chosen : linker_names[i];
    g_autofree char *file = g_path_get_basename(path);
    if (strcmp(signer, chosen) == 0)
        return NULL;
    return signer == linker_names[0]
               ? g_strdup_printf("%s lacks the mark that %s leaves", file, chosen)
               : g_strdup_printf("%s has the mark of %s, not of %s", file, signer, chosen);
}

static gboolean prove_linker(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                             const char *messages G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) paths = products_libraries(build);
    g_ptr_array_insert(paths, 0, products_program(build));
    for (guint i = 0; i < paths->len && !build->finished; i++)
        build_fail_if(build, STATUS_BUILD_FAILED, "the chosen linker is not shown to have run: ",
                      check_signature(paths->pdata[i], linker_chosen(build->recipe)));
    return TRUE;
}

void linker_add_proof(Build *build)
{
    if (linker_chosen(build->recipe) && build->recipe->links)
        build_add_proof(build, prove_linker);
}
