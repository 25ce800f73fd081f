#include "runners/builds/checkup.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "runners/builds/family.h"
#include "runners/builds/linker.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/process/folder.h"

#include <string.h>

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *find_compilers(void)
{
    GPtrArray *names = paths_new();
    parts_for_each (folder, g_getenv("PATH"), ":")
        entries_for_each (name, folder, "")
            if (pattern_matches("^(gcc|clang)(-\\d+)?$", name) && !paths_have(names, name))
                g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static void check_compiler(GPtrArray *items, const char *name, const Toolchain *toolchain)
{
    const guint before = items->len;
    for (int for_pgo = TRUE; for_pgo >= FALSE; for_pgo--) {
        g_autofree char *package = NULL;
        g_autofree char *problem = toolchain->family->missing_tool(toolchain, for_pgo, &package);
        g_autofree char *remedy = g_strconcat("sudo apt install ", package, NULL);
        if (problem)
            checkup_add(items, name, remedy, "For %s, %s.", for_pgo ? "PGO" : "LTO", problem);
    }
    if (items->len == before)
        checkup_add(items, name, NULL, "%s has its PGO and LTO tools.", toolchain->version);
}

// `user` is what needs the program, whose `path` this takes; that is NULL if it is missing.
static void check_tool(GPtrArray *items, const char *program, char *path, const char *packages,
                       const char *user)
{
    g_autofree char *remedy = g_strconcat("sudo apt install ", packages, NULL);
    if (path)
        checkup_add(items, program, NULL, "%s can use %s.", user, path);
    else
        checkup_add(items, program, remedy, "%s cannot use it, since it is not installed.", user);
    g_free(path);
}

void compilers_checkup(GPtrArray *items)
{
    g_autoptr(GPtrArray) names = find_compilers();
    g_autoptr(Toolchains) known = toolchains_new();
    if (names->len == 0)
        checkup_add(items, "compilers", "sudo apt install gcc",
                    "Neither GCC nor Clang is in PATH.");
    pointers_for_each (const char, name, names) {
        g_autoptr(GError) error = NULL;
        const Toolchain *toolchain = toolchains_find(known, (const char *[]){name, NULL},
                                                     (const char *[]){NULL}, "/", &error);
        if (toolchain)
            check_compiler(items, name, toolchain);
        else
            checkup_add(items, name, "", "%s.", error->message);
    }
    for (const Linker *linker = linkers; linker->name; linker++) {
        g_autofree char *program = g_strconcat("ld.", linker->name, NULL);
        check_tool(items, program, g_find_program_in_path(program), linker->package,
                   "The linker axis");
    }
    check_tool(items, "BOLT", bolt_program(), BOLT_PACKAGES, "The bolt axis");
    check_tool(items, "valgrind", g_find_program_in_path("valgrind"), "valgrind",
               "The counting of instructions");
}
