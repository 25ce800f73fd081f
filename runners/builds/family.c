#include "runners/builds/family.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/families.h"
#include "matrix/pattern.h"
#include "matrix/variables.h"
#include "matrix/words.h"

static const Family *const families[FAMILY_COUNT] = {
    [FAMILY_CLANG] = &clang_family, [FAMILY_GCC] = &gcc_family};

// "x86_64-linux-gnu-gcc-12" has "x86_64-linux-gnu-g++-12" beside it. A driver that is not the C
// one, or has no such sibling, is used as typed.
static char **driver_for(const char *const *compiler, Language language, const char *folder)
{
    static const struct {
        const char *pattern, *cxx, *fortran;
    } siblings[] = {
        {"\\bgcc(?=[^/]*$)", "g++", "gfortran"},
        {"\\bclang(?!\\+)(?=[^/]*$)", "clang++", "flang-new"},
        {"\\bxgcc$", "xg++", "gfortran"},
        {"\\bcc$", "c++", "gfortran"},
    };
    char **driver = g_strdupv((char **)compiler);
    char **name = &driver[g_strv_length(driver) - 1];
    for (gsize i = 0; language > LANGUAGE_C && i < G_N_ELEMENTS(siblings); i++) {
        g_autofree char *sibling =
            pattern_replace(siblings[i].pattern, *name,
                            language == LANGUAGE_CXX ? siblings[i].cxx : siblings[i].fortran);
        g_autofree char *found =
            strcmp(sibling, *name) != 0 ? toolchain_find_program(sibling, folder) : NULL;
        if (found) {
            g_free(*name);
            *name = g_steal_pointer(&sibling);
            break;
        }
    }
    return driver;
}

// Developers rebuild cc1 or libLLVM under a driver that stays the same, so every part counts.
static char *identify(const Toolchain *toolchain, const char *banner, const GPtrArray *parts)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_add(sum, banner);
    checksum_add_words(sum, WORDS(toolchain->query));
    pointers_for_each (const char, part, parts)
        checksum_add_program(sum, part);
    return g_strdup(g_checksum_get_string(sum));
}

static gboolean probe(Toolchain *toolchain, const char *const *compiler, GError **error)
{
    g_autofree char *name = words_join(compiler);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *word = compiler; *word; word++)
        g_ptr_array_add(parts, toolchain_find_program(*word, toolchain->folder));
    if (!parts->pdata[0])
        return fail_input(error, "the compiler '%s' is not installed, or not in PATH", compiler[0]);

    toolchain->variables = g_new0(char *, 1);
    pointers_for_each (const char, part, parts)
        if (part)
            variables_add_mentioned_in_file(&toolchain->variables, part);

    g_autofree char *banner = toolchain_ask(toolchain, "-v");
    const Release release = release_of(banner);
    if (banner && release.family == FAMILY_UNKNOWN)
        return fail_input(error, "'%s' is neither GCC nor Clang", name);
    if (!banner)
        return fail_input(error, "'%s -v' fails, so it is no working compiler%s", name,
                          compiler[1] ? " (flags start with '-', and sources go apart from them)"
                                      : "");
    toolchain->family = families[release.family];
    toolchain->name = release.name;
    toolchain->version = release.line;
    toolchain->major = release.major;
    for (gsize language = 0; language < G_N_ELEMENTS(toolchain->drivers); language++)
        toolchain->drivers[language] = driver_for(compiler, (Language)language, toolchain->folder);
    g_ptr_array_add(parts, toolchain_program(toolchain, "ld"));
    toolchain->family->find_parts(toolchain, parts);
    toolchain->identity = identify(toolchain, banner, parts);
    return TRUE;
}

Toolchain *toolchains_find(Toolchains *known, const char *const *compiler, const char *const *flags,
                           const char *folder, GError **error)
{
    g_auto(GStrv) query = words_concat(WORDS(compiler), NULL);
    for (const char *const *flag = flags; *flag; flag++)
        if (g_str_has_prefix(*flag, "-B") || (flag > flags && strcmp(flag[-1], "-B") == 0))
            words_append(&query, *flag);
    g_autofree char *key = g_strjoinv("\n", query);
    Toolchain *found = g_hash_table_lookup(known, key);
    if (found)
        return found;

    g_autoptr(Toolchain) toolchain =
        NEW(Toolchain, .query = g_steal_pointer(&query), .folder = g_strdup(folder),
            .answers = word_table_new(g_free));
    if (!probe(toolchain, compiler, error))
        return NULL;
    g_hash_table_insert(known, g_steal_pointer(&key), toolchain);
    return g_steal_pointer(&toolchain);
}
