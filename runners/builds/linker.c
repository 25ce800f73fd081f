#include "runners/builds/linker.h"

#include "runners/binary/image.h"
#include "runners/builds/project/products.h"

#include <string.h>

const Linker linkers[] = {
    {"bfd", "binutils", "GNU ld ", NULL, NULL},
    {"gold", "binutils-gold", "GNU gold ", ".note.gnu.gold-version", "gold "},
    {"lld", "lld", "LLD ", ".comment", "LLD "},
    {"mold", "mold", "mold ", ".comment", "mold "},
    {0},
};

static const Linker *linker_of(const Recipe *recipe)
{
    for (const Linker *linker = linkers; recipe->checks_linker && linker->name; linker++)
        if (g_strcmp0(linker->name, recipe_linker(recipe)) == 0)
            return linker;
    return NULL;
}

const char *linker_chosen(const Recipe *recipe)
{
    return linker_of(recipe) ? linker_of(recipe)->name : NULL;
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
    if (banner && strstr(banner, linker_of(recipe)->banner))
        return NULL;
    g_autofree char *program = linker_program(toolchain, recipe);
    if (program)
        return g_strdup_printf("this compiler does not run %s when given -fuse-ld=%s", name, name);
    return g_strdup_printf("there is no ld.%s (apt install %s)", name, linker_of(recipe)->package);
}

static gboolean has_marked(const Linker *linker, const Image *image)
{
    g_autofree char *text = image_section_text(image, linker->section);
    return text && strstr(text, linker->mark);
}

static char *check_signature(const char *path, const Linker *chosen)
{
    g_autoptr(Image) image = image_open(path);
    g_autofree char *file = g_path_get_basename(path);
    if (!image || has_marked(chosen, image)) // a script has no linker
        return NULL;
    for (const Linker *other = linkers; other->name; other++)
        if (has_marked(other, image))
            return g_strdup_printf("%s has the mark of %s, not of %s", file, other->name,
                                   chosen->name);
    return chosen->mark ? g_strdup_printf("%s lacks the mark that %s leaves", file, chosen->name)
                        : NULL;
}

static gboolean prove_linker(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                             const char *messages G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) paths = products_libraries(build);
    g_ptr_array_insert(paths, 0, products_program(build));
    for (guint i = 0; i < paths->len && !build->finished; i++)
        build_fail_if(build, STATUS_BUILD_FAILED, "the chosen linker is not shown to have run: ",
                      check_signature(paths->pdata[i], linker_of(build->recipe)));
    return TRUE;
}

void linker_add_proof(Build *build)
{
    if (linker_chosen(build->recipe) && build->recipe->links)
        build_add_proof(build, prove_linker);
}
