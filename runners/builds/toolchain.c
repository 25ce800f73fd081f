#include "runners/builds/toolchain.h"

#include "matrix/error.h"
#include "matrix/families.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/process/child.h"

#include <string.h>

static const Family *const families[FAMILY_COUNT] = {
    [FAMILY_CLANG] = &clang_family, [FAMILY_GCC] = &gcc_family};

static void toolchain_free(Toolchain *toolchain)
{
    g_free(toolchain->identity);
    g_free(toolchain->folder);
    g_strfreev(toolchain->query);
    for (gsize i = 0; i < G_N_ELEMENTS(toolchain->drivers); i++)
        g_strfreev(toolchain->drivers[i]);
    g_free(toolchain->profdata);
    g_free(toolchain->lld_flag);
    g_free(toolchain->native);
    g_free(toolchain->home);
    g_strfreev(toolchain->search_folders);
    g_strfreev(toolchain->variables);
    g_hash_table_unref(toolchain->answers);
    g_free(toolchain);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)

Toolchains *toolchains_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)toolchain_free);
}

char *toolchain_ask(const Toolchain *toolchain, const char *option)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(toolchain->answers, option, NULL, &known))
        return g_strdup(known);
    g_auto(GStrv) options = g_strsplit(option, " ", -1);
    g_auto(GStrv) argv = words_concat(WORDS(toolchain->query), WORDS(options));
    char *answer = child_query(WORDS(argv), toolchain->folder);
    g_hash_table_insert(toolchain->answers, g_strdup(option),
                        g_strdup(answer ? g_strchomp(answer) : NULL));
    return answer;
}

static char *find_program(const char *name, const char *folder)
{
    g_autofree char *path =
        strchr(name, '/') ? g_canonicalize_filename(name, folder) : g_strdup(name);
    return g_find_program_in_path(path);
}

char *toolchain_program(const Toolchain *toolchain, const char *name)
{
    g_autofree char *option = g_strconcat("-print-prog-name=", name, NULL);
    g_autofree char *answer = toolchain_ask(toolchain, option);
    return answer && *answer ? find_program(answer, toolchain->folder) : NULL;
}

const char *toolchain_native(Toolchain *toolchain)
{
    if (!toolchain->native) {
        g_autofree char *commands =
            toolchain_ask(toolchain, "-march=native -### -E -x c /dev/null");
        char *cpu = pattern_capture("(?:\"-target-cpu\" \"|-march=)(?!native)([^\"' ]+)", commands);
        toolchain->native = cpu ? cpu : g_strdup("");
    }
    return *toolchain->native ? toolchain->native : NULL;
}

const char *const *toolchain_search_folders(Toolchain *toolchain)
{
    if (toolchain->search_folders)
        return WORDS(toolchain->search_folders);
    g_autofree char *paths = toolchain_ask(toolchain, "-print-search-dirs");
    g_autofree char *libraries = pattern_capture("^libraries: =?(.*)", paths);
    toolchain->search_folders = g_strsplit(libraries ? libraries : "", ":", -1);
    g_autofree char *said = toolchain_ask(toolchain, "-E -v -x c /dev/null");
    g_autoptr(GPtrArray) headers =
        pattern_all("^(?: (/\\S*)|ignoring nonexistent directory \"(.*)\")$", said);
    for (guint i = 0; i < headers->len; i++) {
        char *const *groups = headers->pdata[i];
        words_append(&toolchain->search_folders, groups[*groups[1] ? 1 : 2]);
    }
    return WORDS(toolchain->search_folders);
}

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
        g_autofree char *found = strcmp(sibling, *name) != 0 ? find_program(sibling, folder) : NULL;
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
    for (guint i = 0; i < parts->len; i++)
        checksum_add_program(sum, parts->pdata[i]);
    return g_strdup(g_checksum_get_string(sum));
}

static gboolean probe(Toolchain *toolchain, const char *const *compiler, GError **error)
{
    g_autofree char *name = words_join(compiler);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *word = compiler; *word; word++)
        g_ptr_array_add(parts, find_program(*word, toolchain->folder));
    if (!parts->pdata[0])
        return fail_input(error, "the compiler '%s' is not installed, or not in PATH", compiler[0]);

    toolchain->variables = g_new0(char *, 1);
    for (guint i = 0; i < parts->len; i++)
        if (parts->pdata[i])
            environment_add_mentioned_in_file(&toolchain->variables, parts->pdata[i]);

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

    g_autoptr(Toolchain) toolchain = g_new0(Toolchain, 1);
    toolchain->query = g_steal_pointer(&query);
    toolchain->folder = g_strdup(folder);
    toolchain->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!probe(toolchain, compiler, error))
        return NULL;
    g_hash_table_insert(known, g_steal_pointer(&key), toolchain);
    return g_steal_pointer(&toolchain);
}
