#include "runners/builds/checkup.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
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
    parts_for_each (path, g_getenv("PATH"), ":") {
        g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));)
            if (pattern_matches("^(gcc|clang)(-\\d+)?$", name) && !paths_have(names, name))
                g_ptr_array_add(names, g_strdup(name));
    }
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

static void check_linkers(GPtrArray *items)
{
    g_auto(GStrv) found = g_new0(char *, 1);
    for (const Linker *linker = linkers; linker->name; linker++) {
        g_autofree char *program = g_strconcat("ld.", linker->name, NULL);
        g_autofree char *path = g_find_program_in_path(program);
        g_autofree char *remedy = g_strconcat("sudo apt install ", linker->package, NULL);
        if (path)
            words_append(&found, linker->name);
        else
            checkup_add(items, "linkers", remedy, "For linker = \"%s\", there is no %s in PATH.",
                        linker->name, program);
    }
    g_autofree char *list = g_strjoinv(", ", found);
    if (*found)
        checkup_add(items, "linkers", NULL, "The linker axis can use %s.", list);
}

static void check_bolt(GPtrArray *items)
{
    g_autofree char *program = bolt_program();
    if (program)
        checkup_add(items, "BOLT", NULL, "The bolt axis can use %s.", program);
    else
        checkup_add(items, "BOLT", "sudo apt install " BOLT_PACKAGES,
                    "For the bolt axis, there is no llvm-bolt with its runtime.");
}

static void check_helper(GPtrArray *items, const char *program, const char *use)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *remedy = g_strconcat("sudo apt install ", program, NULL);
    if (path)
        checkup_add(items, program, NULL, "optmatrix why can %s.", use);
    else
        checkup_add(items, program, remedy, "Without it, optmatrix why cannot %s.", use);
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
    check_linkers(items);
    check_bolt(items);
    check_helper(items, "valgrind", "count executed instructions");
    check_helper(items, "cvise", "reduce a test case");
}
