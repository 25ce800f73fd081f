#include "runners/search/repository.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/experiment/command.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

// Beside a compiler's folder, once it is whole. It holds its size, and when it was last needed.
#define MARK_ENDING ".built"
#define MARK_TYPE "(tx)"

enum { COMPILERS_IN_A_RACE = 2 };

// The source trees of compilers that the tool knows how to build.
//
// To add one, write a script like trees/gcc.sh and add a row below. The script's `prerequisites`
// prints the Debian packages that are missing. Its `build` runs in a folder that is kept from one
// commit to the next, finds the checkout in ../source, and installs in $WORK/installed a compiler
// that still works when that folder is moved. `needs WORD` tells it what the cell needs, $JOBS is
// the number of CPUs, and $DEFAULTS are the options that the cell's own compiler was configured
// with, as far as they change the code.
typedef struct CompilerTree {
    const char *name;
    const char *landmark;                // a file that only this tree has
    const char *script;                  // its path
    const char *compiler, *cxx_compiler; // within the installation
    const char *library_flags;           // make a program load the installation's own libraries
    const char *defaults_pattern; // finds $DEFAULTS in what a compiler says to -v; may be NULL
} CompilerTree;

static const CompilerTree trees[] = {
    {"GCC", "gcc/BASE-VER", "runners/search/trees/gcc.sh", "bin/gcc", "bin/g++",
     " -Wl,-rpath,{dir}/lib64:{dir}/lib",
     " (--enable-default-(?:pie|ssp)|--with-(?:arch|cpu|tune)(?:[-_]64)?=[\\w.+-]+)"},
    {"LLVM", "clang/CMakeLists.txt", "runners/search/trees/llvm.sh", "bin/clang", "bin/clang++",
     " -Wno-unused-command-line-argument -Wl,-rpath,{dir}/lib", NULL},
};

static const CompilerTree *tree_recognise(const char *repository, const char *commit)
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

// Shell text that takes `check`, or `build FOLDER`, and builds a compiler fit for `recipe`.
static char *tree_script(const CompilerTree *tree, const Recipe *recipe, const Workload *workload)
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

// The command of that compiler, with {dir} for FOLDER.
static char *tree_compiler(const CompilerTree *tree, const Recipe *recipe, const Workload *workload)
{
    const gboolean loads_libraries = needs_cxx(recipe, workload) ||
                                     needs_openmp(recipe, workload) ||
                                     has_language(workload, LANGUAGE_FORTRAN);
    g_autofree char *own = words_join(WORDS(recipe->compiler));
    return g_strconcat("{dir}/", strstr(own, "++") ? tree->cxx_compiler : tree->compiler,
                       loads_libraries ? tree->library_flags : "", NULL);
}

static gboolean find_route(Repository *repository, const RepositorySpec *spec, GError **error)
{
    g_autofree char *typed = g_canonicalize_filename(spec->path, NULL);
    repository->path = git_find(typed, error);
    if (!repository->path)
        return fail_at(error, "--repo");
    g_autofree char *good = git_resolve(repository->path, spec->good, error);
    if (!good)
        return fail_at(error, "--good");
    g_autofree char *bad = git_resolve(repository->path, spec->bad, error);
    if (!bad)
        return fail_at(error, "--bad");
    if (strcmp(good, bad) == 0)
        return fail_input(error, "--good and --bad are the same commit");
    repository->route = git_route(repository->path, good, bad, error);
    return repository->route != NULL;
}

static gboolean take_own_build(Repository *repository, const RepositorySpec *spec, GError **error)
{
    if (!command_check(spec->compiler, COMMAND_HELPS, error))
        return fail_at(error, "--compiler");
    if (!command_check(spec->build, COMMAND_HELPS, error))
        return fail_at(error, "--build");
    repository->build = g_strdup(spec->build);
    repository->compiler =
        strstr(spec->compiler, "{dir}")
            ? g_strdup(spec->compiler)
            : pattern_replace("(^\\s*|\\s-B ?)(?=[^/\\s])", spec->compiler, "\\1{dir}/");
    return *spec->compiler != '/' || strstr(spec->compiler, "{dir}") ||
           fail_input(error,
                      "--compiler must be a path within the checkout, such as install/bin/gcc");
}

static gboolean take_known_build(Repository *repository, const Recipe *recipe,
                                 const Workload *workload, const char *folder, GError **error)
{
    const GArray *route = repository->route;
    g_assert(route);
    const CompilerTree *tree = repository->tree =
        tree_recognise(repository->path, g_array_index(route, Commit, route->len - 1).hash);
    if (!tree)
        return fail_input(error,
                          "%s is neither GCC's tree nor LLVM's, so it takes all of --repo, --good, "
                          "--bad, --build and --compiler",
                          repository->path);
    if (!pattern_matches("\\A[\\w/.+-]*\\z", folder))
        return fail_input(error,
                          "%s cannot be built under '%s': move the results to a path of only "
                          "letters, digits and / . + - _",
                          tree->name, folder);
    repository->build = tree_script(tree, recipe, workload);
    repository->compiler = tree_compiler(tree, recipe, workload);
    g_autofree char *missing = child_query(
        (const char *[]){"/bin/sh", "-c", repository->build, "sh", "check", NULL}, NULL);
    return !missing || !*missing ||
           fail_input(error,
                      "building %s needs more than is installed; on Debian: apt-get install %s",
                      tree->name, g_strchomp(g_strdelimit(missing, "\n", ' ')));
}

Repository *repository_open(const RepositorySpec *spec, const Recipe *recipe,
                            const Workload *workload, const char *results_folder, GError **error)
{
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    g_autofree char *folder = g_canonicalize_filename(results_folder, NULL);
    git_confine(folder);
    if (!find_route(repository, spec, error) ||
        !(spec->build ? take_own_build(repository, spec, error)
                      : take_known_build(repository, recipe, workload, folder, error)))
        return NULL;
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, repository->build, -1);
    repository->cache = g_strdup_printf("%s/compilers/%.8s", folder, key);
    repository->most_bytes = spec->most_bytes;
    return g_steal_pointer(&repository);
}

static char *home_of(const Repository *repository, const char *commit)
{
    return g_strdup_printf("%s-%.12s", repository->cache, commit);
}

char *repository_compiler(const Repository *repository, const char *commit)
{
    g_autofree char *home = home_of(repository, commit);
    return command_expand(repository->compiler, &(CommandPaths){.dir = home});
}

typedef struct {
    char *home;
    guint64 bytes;
    gint64 needed_us;
} KeptCompiler;

SORT_KEY(latest_first, KeptCompiler, item->needed_us, FALLING)

static void keep_to_bound(const Repository *repository)
{
    g_autofree char *folder = g_path_get_dirname(repository->cache);
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(KeptCompiler));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *mark = g_strconcat(folder, "/", name, MARK_ENDING, NULL);
        g_autoptr(GVariant) note = file_read_variant(mark, MARK_TYPE);
        if (!note)
            continue;
        KeptCompiler compiler = {.home = g_build_filename(folder, name, NULL)};
        g_variant_get(note, MARK_TYPE, &compiler.bytes, &compiler.needed_us);
        g_array_append_val(kept, compiler);
    }
    g_array_sort(kept, latest_first);
    double bytes = 0;
    for (guint i = 0; i < kept->len; i++) {
        g_autofree char *home = g_array_index(kept, KeptCompiler, i).home;
        g_autofree char *mark = g_strconcat(home, MARK_ENDING, NULL);
        bytes += (double)g_array_index(kept, KeptCompiler, i).bytes;
        if (i < COMPILERS_IN_A_RACE || bytes <= repository->most_bytes)
            continue;
        g_debug("removing %s, to keep to the bound on disk", home);
        folder_remove(mark);
        folder_remove(home);
    }
}

static gboolean note_needed(const Repository *repository, const char *home, const char *mark,
                            GError **error)
{
    g_autofree char *usage = child_query((const char *[]){"du", "-sB1", home, NULL}, NULL);
    const guint64 bytes = usage ? g_ascii_strtoull(usage, NULL, 10) : 0;
    if (!file_write_variant(mark, g_variant_new(MARK_TYPE, bytes, g_get_real_time()), error))
        return FALSE;
    keep_to_bound(repository);
    return TRUE;
}

gboolean repository_build(const Repository *repository, const char *commit, double seconds_left,
                          const Progress *progress, char **problem, GError **error)
{
    g_autofree char *home = home_of(repository, commit);
    g_autofree char *mark = g_strconcat(home, MARK_ENDING, NULL);
    g_autofree char *log = g_strconcat(home, ".log", NULL);
    if (g_file_test(mark, G_FILE_TEST_EXISTS) && g_file_test(home, G_FILE_TEST_IS_DIR))
        return note_needed(repository, home, mark, error);
    progress_note(progress, "building the compiler of %.12s; its log is %s", commit, log);
    folder_remove(mark);
    folder_remove(home);
    const gboolean known = repository->tree != NULL;
    g_autofree char *work = known ? g_strconcat(repository->cache, "-work", NULL) : g_strdup(home);
    g_autofree char *source = known ? g_build_filename(work, "source", NULL) : g_strdup(home);
    g_autofree char *script = known
                                  ? g_strdup(repository->build)
                                  : command_expand(repository->build, &(CommandPaths){.dir = home});
    const ChildSpec spec = {.argv = (const char *[]){"/bin/sh", "-ec", script, "sh",
                                                     known ? "build" : NULL, home, NULL},
                            .folder = work,
                            .log_path = log,
                            .timeout_seconds = isfinite(seconds_left) ? seconds_left : 0};
    Child child;
    const gint64 began_us = g_get_monotonic_time();
    if (!git_check_out(repository->path, commit, source, error) ||
        !child_run(&child, &spec, error) || child.overrun.limit == LIMIT_TIME)
        return FALSE;
    g_autofree char *ending = child_ending(&child);
    if (ending) {
        if (!folder_check_space(work, error))
            return FALSE;
        *problem = g_strdup_printf("the compiler's build %s; see %s", ending, log);
        folder_remove(home);
        return TRUE;
    }
    progress_note(progress, "built it in %.0f s, with %.0f s of CPU",
                  (double)(g_get_monotonic_time() - began_us) / 1e6, child.cpu_seconds);
    return note_needed(repository, home, mark, error);
}
