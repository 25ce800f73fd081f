#include "runners/builds/toolchain.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

Toolchains *toolchains_new(void)
{
    return word_table_new((GDestroyNotify)toolchain_free);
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

char *toolchain_find_program(const char *name, const char *folder)
{
    g_autofree char *path =
        strchr(name, '/') ? g_canonicalize_filename(name, folder) : g_strdup(name);
    return g_find_program_in_path(path);
}

char *toolchain_program(const Toolchain *toolchain, const char *name)
{
    g_autofree char *option = g_strconcat("-print-prog-name=", name, NULL);
    g_autofree char *answer = toolchain_ask(toolchain, option);
    return answer && *answer ? toolchain_find_program(answer, toolchain->folder) : NULL;
}

const char *toolchain_native(const Toolchain *toolchain)
{
    g_autofree char *said = toolchain_ask(toolchain, "-march=native -### -E -x c /dev/null");
    return word_intern(pattern_capture("(?:\"-target-cpu\" \"|-march=)(?!native)([^\"' ]+)", said));
}

GPtrArray *toolchain_search_folders(const Toolchain *toolchain)
{
    g_autofree char *paths = toolchain_ask(toolchain, "-print-search-dirs");
    g_autofree char *said = toolchain_ask(toolchain, "-E -v -x c /dev/null");
    g_autofree char *libraries = pattern_capture("^libraries: =?(.*)", paths);
    g_autoptr(GPtrArray) found = pattern_all("([^:]+)", libraries);
    g_ptr_array_extend_and_steal(
        found, pattern_all("^(?| (/\\S*)|ignoring nonexistent directory \"(.*)\")$", said));
    GPtrArray *folders = paths_new();
    pointers_for_each (char *const, match, found)
        g_ptr_array_add(folders, g_strdup(match[1]));
    return folders;
}

char *find_any_version(const char *name)
{
    enum { LATEST_MAJOR = 40 };
    char *path = g_find_program_in_path(name);
    for (int major = LATEST_MAJOR; !path && major > 0; major--) {
        g_autofree char *versioned = g_strdup_printf("%s-%d", name, major);
        path = g_find_program_in_path(versioned);
    }
    return path;
}
