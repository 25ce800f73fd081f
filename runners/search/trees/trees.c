#include "runners/search/trees/trees.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/git/git.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

static const CompilerTree trees[] = {
    {"GCC", "gcc/BASE-VER", "runners/search/trees/gcc.sh", "bin/gcc", "bin/g++",
     " -Wl,-rpath,{dir}/lib64:{dir}/lib",
     " (--enable-default-(?:pie|ssp)|--with-(?:arch|cpu|tune)(?:[-_]64)?=[\\w.+-]+)"},
    {"LLVM", "clang/CMakeLists.txt", "runners/search/trees/llvm.sh", "bin/clang", "bin/clang++",
     " -Wno-unused-command-line-argument -Wl,-rpath,{dir}/lib", NULL},
};

const CompilerTree *tree_recognise(const char *repository, const char *commit)
{
    for (gsize i = 0; i < G_N_ELEMENTS(trees); i++) {
        // Unlike reading the file, this works in a clone without blobs.
        g_autofree char *listed =
            git_ask(repository, "ls-tree", "--name-only", commit, trees[i].landmark, NULL);
        if (g_strcmp0(listed, trees[i].landmark) == 0)
            return &trees[i];
    }
    return NULL;
}

// A project may compile any file that it has.
static gboolean has_language(const Workload *workload, Language language)
{
    g_autoptr(GPtrArray) files =
        workload->build ? folder_list_files(workload->dir) : g_ptr_array_new_with_free_func(g_free);
    for (char **source = workload->sources; *source; source++)
        g_ptr_array_add(files, g_strdup(*source));
    for (guint i = 0; i < files->len; i++)
        if (source_language(files->pdata[i]) == language)
            return TRUE;
    return FALSE;
}

static gboolean needs_cxx(const Recipe *recipe, const Workload *workload)
{
    g_autofree char *compiler = words_join(WORDS(recipe->compiler));
    return has_language(workload, LANGUAGE_CXX) || strstr(compiler, "++");
}

static gboolean needs_openmp(const Recipe *recipe, const Workload *workload)
{
    return recipe_has_flag(recipe, "-fopenmp") ||
           g_strv_contains(WORDS(workload->libs), "-fopenmp");
}

static char *find_defaults(const CompilerTree *tree, const Recipe *recipe, const Workload *workload)
{
    GString *defaults = g_string_new("");
    if (!tree->defaults_pattern)
        return g_string_free(defaults, FALSE);
    g_auto(GStrv) argv = words_concat(WORDS(recipe->compiler), (const char *[]){"-v", NULL});
    g_autofree char *banner = child_query(WORDS(argv), workload->root);
    g_autoptr(GPtrArray) found = pattern_all(tree->defaults_pattern, banner);
    pointers_for_each (char *, match, found)
        g_string_append(defaults, match[0]);
    return g_string_free(defaults, FALSE);
}

char *tree_script(const CompilerTree *tree, const Recipe *recipe, const Workload *workload)
{
    g_auto(GStrv) flags = recipe_typed_flags(recipe);
    const char *linker = flags_linker(WORDS(flags));
    const struct {
        const char *word;
        gboolean needed;
    } needs[] = {
        {"c++", needs_cxx(recipe, workload)},
        {"fortran", has_language(workload, LANGUAGE_FORTRAN)},
        {"openmp", needs_openmp(recipe, workload)},
        // A project may ask for LTO by itself.
        {"lto", recipe->lto != LTO_OFF || workload->build},
        {"lld", linker && strstr(linker, "lld")},
        {"pgo", recipe->pgo != PGO_OFF},
        {"speed", !recipe->debug_info}, // the compiler itself is timed
    };
    GString *script = g_string_new("set -e\nJOBS=$(nproc)\nNEEDS='");
    for (gsize i = 0; i < G_N_ELEMENTS(needs); i++)
        if (needs[i].needed)
            g_string_append_printf(script, " %s", needs[i].word);
    g_autofree char *defaults = find_defaults(tree, recipe, workload);
    g_string_append_printf(script, "'\nDEFAULTS='%s'\n%s%s", defaults, embedded(tree->script),
                           embedded("runners/search/trees/common.sh"));
    return g_string_free(script, FALSE);
}

char *tree_compiler(const CompilerTree *tree, const Recipe *recipe, const Workload *workload)
{
    const gboolean loads_libraries = needs_cxx(recipe, workload) ||
                                     needs_openmp(recipe, workload) ||
                                     has_language(workload, LANGUAGE_FORTRAN);
    g_autofree char *own = words_join(WORDS(recipe->compiler));
    return g_strconcat("{dir}/", strstr(own, "++") ? tree->cxx_compiler : tree->compiler,
                       loads_libraries ? tree->library_flags : "", NULL);
}
