// A build system can go round the wrappers, or use code that the user's own build left, and then
// all cells are one program. So a project's build counts only once the cell's compiler, flags and
// profile are shown to have reached all the code whose source is in the project.
#include "runners/builds/project/project.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/binary/names.h"
#include "runners/binary/origins.h"
#include "runners/builds/chores.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/served_run.h"
#include "runners/process/folder.h"

#define NOT_REACHED "the cell's compiler and flags did not reach "
#define BYPASSED "the build must call $CC or a plain name such as gcc, not a path"
#define LEFT_BY_USER "your own build left it, and this one did not make it again; clean your tree"

typedef struct {
    const Build *build;
    GPtrArray *calls;                 // Call
    const char *program;              // interned, like the next; see products_program
    const char *tree, *results, *dir; // real paths
    GHashTable *compiled;             // the names of the sources of its calls
} Project;

DEFINE_CLEAR(Project, project_clear, calls, compiled)

static Project project_of(const Build *build)
{
    g_autofree char *tree = build_tree(build);
    const Project project = {build,
                             calls_of_build(build),
                             word_intern(products_program(build)),
                             word_intern(realpath(tree, NULL)),
                             word_intern(realpath(build->cache->root, NULL)),
                             word_intern(realpath(build->recipe->workload->dir, NULL)),
                             word_table_new(NULL)};
    pointers_for_each (const Call, call, project.calls)
        for (char **word = call->argv; *word; word++)
            if (call_is_source(call, word))
                g_hash_table_add(project.compiled, g_path_get_basename(*word));
    return project;
}

// Without a symbol table, libwork.so and work.c.o are taken to come from work.c.
static gboolean could_come_from(const Origin *origin, const char *name)
{
    if (source_language(origin->source) != LANGUAGE_NONE)
        return strcmp(origin->source, name) == 0;
    const gsize stem = strcspn(name, ".") + 1;
    return strncmp(origin->source, name, stem) == 0 ||
           (g_str_has_prefix(origin->source, "lib") &&
            strncmp(origin->source + 3, name, stem) == 0);
}

// A library from elsewhere may have had a util.c of its own.
static gboolean has_its_functions(const Origin *origin, const char *source)
{
    g_autofree char *text = file_read_text(source);
    for (char **symbol = origin->symbols; *symbol; symbol++) {
        g_autofree char *bare = name_bare(*symbol);
        if (strstr(text, bare))
            return TRUE;
    }
    return !*origin->symbols || source_language(source) == LANGUAGE_FORTRAN;
}

// What is wrong if the compiled file at `path` has code from a source of the project that the
// cell's compiler did not compile.
static char *check_file(const Project *project, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real || !project->tree || !project->dir || !project->results)
        return NULL;
    const char *in_tree = path_within(real, project->tree);
    const gboolean in_dir = path_within(real, project->dir) && !path_within(real, project->results);
    if (!in_tree && !in_dir)
        return NULL;
    const gboolean is_old = in_dir || tree_is_leftover(real);
    const char *cause = is_old ? LEFT_BY_USER : BYPASSED;
    if (in_dir)
        cause = "it is your own copy, so name it by a path within the build";
    const GPtrArray *files = sources_files(project->build);
    owned_for_each (const Origin, origin, origins_of(real))
        pointers_for_each (const char, source, files) {
            const char *name = strrchr(source, '/') + 1;
            // No flag changes what an assembler makes.
            if (could_come_from(origin, name) && source_language(name) != LANGUAGE_NONE &&
                !globs_match("*.[sS]", name) &&
                (is_old || !g_hash_table_contains(project->compiled, name)) &&
                has_its_functions(origin, source))
                return g_strdup_printf(NOT_REACHED "%s, whose source is %s: %s",
                                       in_tree ? in_tree : real,
                                       path_within(source, build_project(project->build)), cause);
        }
    return NULL;
}

static char *check_linked(const Project *project, const Call *link)
{
    g_autoptr(Reads) reads = reads_of_call(link);
    char *problem = NULL;
    for (guint i = 0; i < reads->linked->len && !problem; i++)
        problem = check_file(project, reads->linked->pdata[i]);
    return problem;
}

// Among the program, the libraries that it needs, and all that was linked into those.
static char *find_unreached_linked(const Project *project)
{
    const char *program = project->program;
    g_autoptr(GPtrArray) binaries = child_libraries(program);
    g_ptr_array_insert(binaries, 0, g_strdup(program));
    pointers_for_each (const char, path, binaries) {
        const gboolean is_own = path_within(path, project->build->folder) ||
                                (project->tree && path_within(path, project->tree));
        const Call *link = is_own ? products_link(project->calls, path) : NULL;
        char *problem = link ? check_linked(project, link) : NULL;
        if (!problem && !(link && call_wrote(link, path)))
            problem = check_file(project, path);
        if (problem)
            return problem;
    }
    if (products_is_binary(program) ? products_link(project->calls, program) != NULL
                                    : project->calls->len > 0)
        return NULL;
    return g_strdup_printf(NOT_REACHED "%s: " BYPASSED, project->build->recipe->workload->exe);
}

static char *check_loadable(const Project *project, const char *path)
{
    if (!products_is_binary(path))
        return NULL;
    const Call *link = products_writer(project->calls, path);
    return link ? check_linked(project, link) : check_file(project, path);
}

static gboolean could_load_unreached(const Project *project, const Workload *workload)
{
    g_autofree char *surroundings = run_describe(workload, NULL);
    g_autofree char *run = g_strconcat(run_program_command(workload), surroundings, NULL);
    if (identity_reach(project->program) != REACHES_CODE && !pattern_matches("LD_|dirname", run))
        return FALSE;
    owned_for_each (const char, path, build_files(project->build, "^/tree/(?!.*CMakeFiles/)")) {
        g_autofree char *problem = check_loadable(project, path);
        if (problem || (tree_is_leftover(path) && strstr(path, ".so")))
            return TRUE;
    }
    return FALSE;
}

// The dynamic loader writes a log for each process.
static char *check_logs(const Project *project, const char *folder)
{
    char *problem = NULL;
    owned_for_each (const char, log, folder_list_files(folder)) {
        g_autofree char *text = file_read_text(log);
        matches_for_each (load, "\t(?:calling init|initialize (program)): (.*/.*)$", text) {
            g_autofree char *path =
                g_canonicalize_filename(load[2], project->build->recipe->workload->dir);
            // A program of the user's own that a command names, such as a client, is meant.
            if (!problem && (!*load[1] || path_within(path, project->build->folder)))
                problem = check_loadable(project, path);
        }
    }
    return problem;
}

gboolean arrival_check_loaded(const Build *build, const Workload *workload, double timeout_seconds,
                              char **problem, GError **error)
{
    g_auto(Project) project = project_of(build);
    if (!could_load_unreached(&project, workload))
        return TRUE;
    g_debug("running %s once to see what it loads, since the project holds code of another build",
            build->exe);
    g_autofree char *logs = build_path(build, "=loaded");
    g_autofree char *setting = g_strconcat("LD_DEBUG_OUTPUT=", logs, "/log", NULL);
    RunContext context = chores_context(build, workload);
    // What a level preloads is meant, wherever it lies.
    context.level_env = (char *[]){"LD_DEBUG=files", setting, NULL};
    g_autofree char *result = build_path(build, "=served");
    g_auto(GStrv) argv =
        workload->serve ? served_run_argv(&context, (const char *[]){workload->run, NULL}, result)
                        : run_argv(&context, workload->run, RUN_PROGRAM, NULL);
    if (workload->serve)
        words_take(&argv, served_run_limit(timeout_seconds));
    const gboolean ok = folder_reset(logs, error) &&
                        chores_run_once(build, &context, WORDS(argv), timeout_seconds, error);
    if (ok)
        *problem = check_logs(&project, logs);
    folder_remove(logs);
    return ok;
}

// The files in the build's tree that have the same name as `path`.
static GPtrArray *find_namesakes(const Build *build, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *pattern = g_strdup_printf("^/tree/(.*/)?\\Q%s\\E$", name);
    return build_files(build, pattern);
}

// What is wrong if the program would load from elsewhere a library that the project built.
static char *find_foreign_library(const Project *project)
{
    g_autoptr(GPtrArray) own = products_libraries(project->build);
    owned_for_each (const char, path, child_libraries(project->program)) {
        g_autoptr(GPtrArray) built =
            paths_have(own, path) ? NULL : find_namesakes(project->build, path);
        if (built && built->len && !tree_is_leftover(built->pdata[0]))
            return g_strdup_printf("the program would load %s, not the cell's own", path);
    }
    return NULL;
}

static char *explain_missing_program(const Build *build, const GPtrArray *calls)
{
    const char *exe = build->recipe->workload->exe;
    owned_for_each (const char, path, find_namesakes(build, exe))
        if (products_link(calls, path))
            return g_strdup_printf("the build made no program '%s'; did you mean exe = \"%s\"?",
                                   exe, path_within(path, build->folder) + strlen("tree/"));
    return g_strdup_printf("the build made no program '%s'; 'exe' is a path within 'dir'", exe);
}

char *arrival_check_compilers(const Build *build)
{
    g_auto(Project) project = project_of(build);
    if (!g_file_test(build->exe, G_FILE_TEST_IS_REGULAR) ||
        !g_file_test(build->exe, G_FILE_TEST_IS_EXECUTABLE))
        return explain_missing_program(build, project.calls);
    char *unreached = find_unreached_linked(&project);
    return unreached ? unreached : find_foreign_library(&project);
}

// Other programs, and members of archives that nothing needs, are rightly without a profile. So
// the program's own objects must have theirs, and something must.
char *arrival_check_profile(const Build *build)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    g_autofree char *program = products_program(build);
    const Call *link = products_link(calls, program);
    g_autoptr(GPtrArray) inputs = link ? call_inputs(link) : g_ptr_array_new();
    g_autofree char *first = NULL;
    guint clean = 0;
    pointers_for_each (const Call, call, calls) {
        char *problem = build->toolchain->family->check_profile_use(build, call->messages);
        g_autofree char *output = call_output(call);
        if (problem && (call == link || (output && paths_have(inputs, output))))
            return problem;
        clean += problem ? 0 : call_count_sources(call);
        if (!first)
            first = g_steal_pointer(&problem);
        g_free(problem);
    }
    g_autoptr(GPtrArray) counts = build_files(build, "^/profile/.*\\.gcda$");
    return clean < MAX(counts->len, 1) ? g_steal_pointer(&first) : NULL;
}

char *arrival_check_lto(const Build *build)
{
    g_auto(GStrv) objects = NULL;
    gboolean any_allowed = FALSE;
    owned_for_each (const Call, call, calls_of_build(build)) {
        // The wrapper puts the project's own -fno-lto last.
        if (g_str_equal(call->argv[g_strv_length(call->argv) - 1], "-fno-lto"))
            continue;
        any_allowed = any_allowed || call_count_sources(call);
        g_autofree char *output = call_links(call) ? NULL : call_output(call);
        if (output && g_str_has_suffix(output, ".o") && g_file_test(output, G_FILE_TEST_EXISTS))
            words_append(&objects, output);
    }
    if (!any_allowed)
        return g_strdup("the project compiles every file with -fno-lto");
    // A call that compiles and links at once keeps no object to look at.
    return objects ? build->toolchain->family->check_lto(build, WORDS(objects)) : NULL;
}
