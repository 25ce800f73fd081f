#include "runners/builds/project/arrival.h"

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
#include "runners/process/child.h"
#include "runners/process/folder.h"

#define NOT_REACHED "the cell's compiler and flags did not reach "
#define BYPASSED "the build must call $CC or a plain name such as gcc, not a path"
#define LEFT_BY_USER "your own build left it, and this one did not make it again; clean your tree"

typedef struct {
    const Build *build;
    char *tree, *results, *dir; // real paths
    GHashTable *compiled;       // the names of the sources of recorded calls
} Project;

static void project_clear(Project *project)
{
    free(project->tree);
    free(project->results);
    free(project->dir);
    g_hash_table_unref(project->compiled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Project, project_clear)

static Project project_of(const Build *build, const GPtrArray *calls)
{
    g_autofree char *tree = build_tree(build);
    const Project project = {build, realpath(tree, NULL), realpath(build->cache->root, NULL),
                             realpath(build->recipe->workload->dir, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    pointers_for_each (const Call, call, calls)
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
        g_autofree char *readable = name_readable(*symbol);
        g_autofree char *bare = name_bare(readable);
        if (strstr(text, bare))
            return TRUE;
    }
    return !*origin->symbols || source_language(source) == LANGUAGE_FORTRAN;
}

static char *check_file(const Project *project, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real || !project->tree || !project->dir || !project->results)
        return NULL;
    const char *in_tree = path_within(real, project->tree);
    const char *in_dir =
        path_within(real, project->results) ? NULL : path_within(real, project->dir);
    const gboolean is_old = in_dir || (in_tree && tree_is_leftover(real));
    g_autoptr(GPtrArray) origins = in_tree || in_dir ? origins_of(real) : NULL;
    const GPtrArray *files = sources_files(project->build);
    for (guint i = 0; origins && i < origins->len; i++)
        pointers_for_each (const char, source, files) {
            const char *name = strrchr(source, '/') + 1;
            // No flag changes what an assembler makes.
            if (!could_come_from(origins->pdata[i], name) ||
                source_language(name) == LANGUAGE_NONE || g_str_has_suffix(name, ".s") ||
                g_str_has_suffix(name, ".S") ||
                (!is_old && g_hash_table_contains(project->compiled, name)) ||
                !has_its_functions(origins->pdata[i], source))
                continue;
            const char *cause = is_old ? LEFT_BY_USER : BYPASSED;
            return g_strdup_printf(
                NOT_REACHED "%s, whose source is %s: %s", in_tree ? in_tree : real,
                path_within(source, build_project(project->build)),
                in_dir ? "it is your own copy, so name it by a path within the build" : cause);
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
static char *find_unreached_linked(const Build *build, const GPtrArray *calls)
{
    g_auto(Project) project = project_of(build, calls);
    g_autofree char *program = products_program(build);
    g_autoptr(GPtrArray) binaries = child_libraries(program);
    g_ptr_array_insert(binaries, 0, g_strdup(program));
    char *problem = NULL;
    for (guint i = 0; i < binaries->len && !problem; i++) {
        const Call *link = path_within(binaries->pdata[i], build->folder) ||
                                   (project.tree && path_within(binaries->pdata[i], project.tree))
                               ? products_link(calls, binaries->pdata[i])
                               : NULL;
        if (link)
            problem = check_linked(&project, link);
        if (!problem && !(link && call_wrote(link, binaries->pdata[i])))
            problem = check_file(&project, binaries->pdata[i]);
    }
    if (problem ||
        (products_is_binary(program) ? products_link(calls, program) != NULL : calls->len > 0))
        return problem;
    return g_strdup_printf(NOT_REACHED "%s: " BYPASSED, build->recipe->workload->exe);
}

static char *check_loadable(const Project *project, const GPtrArray *calls, const char *path)
{
    if (!products_is_binary(path))
        return NULL;
    for (guint i = calls->len; i-- > 0;)
        if (call_links(calls->pdata[i]) && call_wrote(calls->pdata[i], path))
            return check_linked(project, calls->pdata[i]);
    return check_file(project, path);
}

static gboolean could_load_unreached(const Project *project, const GPtrArray *calls,
                                     const char *run)
{
    g_autofree char *program = products_program(project->build);
    if (identity_reach(program) != REACHES_CODE && !strstr(run, "LD_") && !strstr(run, "dirname"))
        return FALSE;
    g_autoptr(GPtrArray) files = build_files(project->build, "^/tree/(?!.*CMakeFiles/)");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *problem = check_loadable(project, calls, files->pdata[i]);
        if (problem || (tree_is_leftover(files->pdata[i]) && strstr(files->pdata[i], ".so")))
            return TRUE;
    }
    return FALSE;
}

// The dynamic loader writes a log for each process.
static char *check_logs(const Project *project, const GPtrArray *calls, const char *folder)
{
    g_autoptr(GPtrArray) logs = folder_list_files(folder);
    char *problem = NULL;
    for (guint i = 0; i < logs->len && !problem; i++) {
        g_autofree char *text = file_read_text(logs->pdata[i]);
        g_autoptr(GPtrArray) loads =
            pattern_all("\t(?:calling init|initialize (program)): (.*/.*)$", text);
        for (guint j = 0; j < loads->len && !problem; j++) {
            char *const *load = loads->pdata[j];
            g_autofree char *path =
                g_canonicalize_filename(load[2], project->build->recipe->workload->dir);
            // A program of the user's own that a command names, such as a client, is meant.
            if (!*load[1] || path_within(path, project->build->folder))
                problem = check_loadable(project, calls, path);
        }
    }
    return problem;
}

static gboolean run_logging_loads(const Build *build, const Workload *workload, const char *folder,
                                  const char *logs, double timeout_seconds, GError **error)
{
    g_autofree char *setting = g_strconcat("LD_DEBUG_OUTPUT=", logs, "/log", NULL);
    // What a level preloads is meant, wherever it lies.
    char *logging[] = {"LD_DEBUG=files", setting, NULL};
    RunContext context = chores_context(build, workload);
    context.level_env = logging;
    const char *const commands[] = {workload->run, NULL};
    g_autofree char *result = build_path(build, "=served");
    g_autofree char *limit = served_run_limit(timeout_seconds);
    g_auto(GStrv) argv = workload->serve ? served_run_argv(&context, commands, result)
                                         : run_argv(&context, workload->run, RUN_PROGRAM, NULL);
    if (workload->serve)
        words_append(&argv, limit);
    const ChildSpec spec = {.argv = WORDS(argv),
                            .folder = folder,
                            .log_path = "/dev/null",
                            .timeout_seconds = workload->serve ? 0 : timeout_seconds};
    g_auto(GStrv) texts = run_texts(workload, NULL, commands);
    g_autofree char *failure = NULL; // the measured runs will tell of it
    Child child;
    return chores_set_up(build->cache, workload, timeout_seconds, error) &&
           folder_prepare(folder, WORDS(texts), workload->dir, error) &&
           (workload->serve ||
            chores_prepare(&context, folder, "/dev/null", timeout_seconds, &failure, error)) &&
           child_run(&child, &spec, error);
}

gboolean arrival_check_loaded(const Build *build, const Workload *workload, double timeout_seconds,
                              char **problem, GError **error)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    g_auto(Project) project = project_of(build, calls);
    g_autofree char *surroundings = run_describe(workload, NULL);
    g_autofree char *whole = g_strconcat(run_program_command(workload), surroundings, NULL);
    if (!could_load_unreached(&project, calls, whole))
        return TRUE;
    g_debug("running %s once to see what it loads, since the project holds code of another build",
            build->exe);
    g_autofree char *folder = build_path(build, "=run");
    g_autofree char *logs = build_path(build, "=loaded");
    const gboolean ok = folder_reset(logs, error) &&
                        run_logging_loads(build, workload, folder, logs, timeout_seconds, error);
    if (ok)
        *problem = check_logs(&project, calls, logs);
    folder_remove(folder);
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

// A library that the project built, but that the program would load from elsewhere.
static char *find_foreign_library(const Build *build)
{
    g_autofree char *program = products_program(build);
    g_autoptr(GPtrArray) all = child_libraries(program);
    g_autoptr(GPtrArray) own = products_libraries(build);
    for (guint i = 0; i < all->len; i++) {
        if (g_ptr_array_find_with_equal_func(own, all->pdata[i], g_str_equal, NULL))
            continue;
        g_autoptr(GPtrArray) built = find_namesakes(build, all->pdata[i]);
        if (built->len && !tree_is_leftover(built->pdata[0]))
            return g_strdup(all->pdata[i]);
    }
    return NULL;
}

static char *explain_missing_program(const Build *build, const GPtrArray *calls)
{
    const char *exe = build->recipe->workload->exe;
    g_autoptr(GPtrArray) namesakes = find_namesakes(build, exe);
    for (guint i = 0; i < namesakes->len; i++)
        if (products_link(calls, namesakes->pdata[i]))
            return g_strdup_printf(
                "the build made no program '%s'; did you mean exe = \"%s\"?", exe,
                path_within(namesakes->pdata[i], build->folder) + strlen("tree/"));
    return g_strdup_printf("the build made no program '%s'; 'exe' is a path within 'dir'", exe);
}

char *arrival_check_compilers(const Build *build)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    if (!g_file_test(build->exe, G_FILE_TEST_IS_REGULAR) ||
        !g_file_test(build->exe, G_FILE_TEST_IS_EXECUTABLE))
        return explain_missing_program(build, calls);
    char *unreached = find_unreached_linked(build, calls);
    if (unreached)
        return unreached;
    g_autofree char *foreign = find_foreign_library(build);
    return foreign ? g_strdup_printf("the program would load %s, not the cell's own", foreign)
                   : NULL;
}

static gboolean feeds(const Call *call, const Call *link, GPtrArray *link_inputs)
{
    g_autofree char *output = call_output(call);
    return call == link ||
           (output && g_ptr_array_find_with_equal_func(link_inputs, output, g_str_equal, NULL));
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
        if (problem && feeds(call, link, inputs))
            return problem;
        clean += problem ? 0 : call_count_sources(call);
        if (!first)
            first = g_steal_pointer(&problem);
        g_free(problem);
    }
    g_autoptr(GPtrArray) counts = build_files(build, "^/profile/.*\\.gcda$");
    return clean < MAX(counts->len, 1) ? g_steal_pointer(&first) : NULL;
}

// The wrapper puts the project's own -fno-lto last.
static gboolean is_kept_out_of_lto(const Call *call)
{
    return g_str_equal(call->argv[g_strv_length(call->argv) - 1], "-fno-lto");
}

char *arrival_check_lto(const Build *build)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    g_auto(GStrv) objects = NULL;
    gboolean any_allowed = FALSE;
    pointers_for_each (const Call, call, calls) {
        if (is_kept_out_of_lto(call))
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
