#include "runners/builds/chores.h"

#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <math.h>

const char *chores_data_folder(BuildCache *cache, const Workload *workload)
{
    char *folder = g_hash_table_lookup(cache->data_folders, workload->name);
    if (folder)
        return folder;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    if (workload->setup) {
        g_autofree char *reading = run_setup_reading(workload);
        g_autoptr(GPtrArray) inputs =
            folder_command_inputs((const char *[]){reading, NULL}, workload->dir);
        checksum_add_words(sum, (const char *[]){workload->setup, workload->dir, NULL});
        checksum_add_words(sum, WORDS(workload->env));
        checksum_add_files(sum, cache->digests, inputs);
    }
    folder = g_strdup_printf("%s/data-%.12s", cache->root, g_checksum_get_string(sum));
    g_hash_table_insert(cache->data_folders, g_strdup(workload->name), folder);
    return folder;
}

GPtrArray *chores_named_files(const Workload *workload, char *const *level_env,
                              const char *const *more)
{
    g_autofree char *setup = run_setup_reading(workload);
    g_auto(GStrv) texts =
        run_texts(workload, level_env, (const char *[]){setup, workload->run, NULL});
    words_extend(&texts, more);
    return folder_command_inputs(WORDS(texts), workload->dir);
}

RunContext chores_context(const Build *build, const Workload *workload)
{
    return (RunContext){workload,
                        build->recipe->level_env,
                        {.exe = build->exe,
                         .dir = workload->dir,
                         .data = chores_data_folder(build->cache, workload)}};
}

static gboolean run_chore(const RunContext *context, const char *command, ChildSpec spec,
                          char **ending, GError **error)
{
    g_auto(GStrv) argv = run_argv(context, command, RUN_HELPER, NULL);
    spec.argv = WORDS(argv);
    Child child;
    if (!child_run(&child, &spec, error))
        return FALSE;
    *ending = child_ending(&child);
    return TRUE;
}

gboolean chores_set_up(BuildCache *cache, const Workload *workload, double timeout_seconds,
                       GError **error)
{
    if (!run_uses_data(workload))
        return TRUE;
    const char *folder = chores_data_folder(cache, workload);
    g_autofree char *mark = g_strconcat(folder, ".done", NULL);
    if (g_file_test(mark, G_FILE_TEST_EXISTS) && g_file_test(folder, G_FILE_TEST_IS_DIR))
        return TRUE;
    folder_remove(mark);
    g_autofree char *log = g_strconcat(folder, ".log", NULL);
    g_autofree char *ending = NULL;
    const RunContext context = {workload, NULL, {.dir = workload->dir, .data = folder}};
    const ChildSpec spec = {
        .folder = workload->dir, .log_path = log, .timeout_seconds = timeout_seconds};
    if (!folder_reset(folder, error) ||
        (workload->setup && !run_chore(&context, workload->setup, spec, &ending, error)) ||
        !folder_check_space(folder, error))
        return FALSE;
    if (!ending)
        return file_touch(mark, error);
    g_autofree char *said = file_read_tail(log);
    g_autofree char *how = g_strjoin(":\n", ending, said, NULL);
    return fail_input(error, "the setup of %s (%s) %s", workload->name, workload->setup, how);
}

gboolean chores_prepare(const RunContext *context, const char *folder, const char *log_path,
                        double timeout_seconds, char **problem, GError **error)
{
    const char *command = context->workload->prepare;
    const ChildSpec spec = {
        .folder = folder, .log_path = log_path, .timeout_seconds = timeout_seconds};
    g_autofree char *ending = NULL;
    if (command && !run_chore(context, command, spec, &ending, error))
        return FALSE;
    *problem = ending ? g_strdup_printf("'prepare' (%s) %s", command, ending) : NULL;
    return TRUE;
}

gboolean chores_run_once(const Build *build, const RunContext *context, const char *const *argv,
                         double timeout_seconds, GError **error)
{
    const Workload *workload = context->workload;
    g_auto(GStrv) texts =
        run_texts(workload, build->recipe->level_env, (const char *[]){workload->run, NULL});
    g_autofree char *folder = g_strdup_printf("%s/once-%d", build->cache->root, getpid());
    const ChildSpec spec = {.argv = argv,
                            .folder = folder,
                            .log_path = "/dev/null",
                            .timeout_seconds = workload->serve ? 0 : timeout_seconds};
    g_autofree char *failure = NULL; // the measured runs will tell of it
    const gboolean ok = chores_set_up(build->cache, workload, timeout_seconds, error) &&
                        folder_prepare(folder, WORDS(texts), workload->dir, error) &&
                        (workload->serve || chores_prepare(context, folder, spec.log_path,
                                                           timeout_seconds, &failure, error)) &&
                        child_run(&(Child){0}, &spec, error);
    folder_remove(folder);
    return ok;
}
