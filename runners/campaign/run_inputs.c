#include "runners/campaign/run_inputs.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/text/google_benchmark.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/builds/inputs/digest.h"
#include "runners/process/folder.h"
#include "runners/process/read_watch.h"

char **run_inputs_digests(const Build *build, const Workload *workload)
{
    g_autoptr(GPtrArray) files = chores_named_files(workload, build->recipe->level_env, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *key = files->len ? private_digest("", "") : NULL;
    if (key)
        g_strv_builder_add(words, key);
    pointers_for_each (const char, path, files) {
        g_autofree char *digest = private_digest(path, digests_of(build->cache->digests, path));
        g_strv_builder_add_many(words, path, digest, NULL);
    }
    return g_strv_builder_end(words);
}

// The paths that are new, gone or different.
static GPtrArray *find_changed(char *const *then, char *const *now)
{
    GPtrArray *changed = g_ptr_array_new();
    g_autoptr(GHashTable) old_digests = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 1; *then && then[i] && then[i + 1]; i += 2)
        g_hash_table_insert(old_digests, then[i], then[i + 1]);
    for (guint i = 1; *now && now[i]; i += 2)
        if (g_hash_table_add(seen, now[i]) &&
            g_strcmp0(g_hash_table_lookup(old_digests, now[i]), now[i + 1]) != 0)
            g_ptr_array_add(changed, now[i]);
    for (guint i = 1; *then && then[i] && then[i + 1]; i += 2)
        if (g_hash_table_add(seen, then[i]))
            g_ptr_array_add(changed, then[i]);
    return changed;
}

// Of a program with many benchmarks, only the one in question is run.
static char *command_of(const Workload *workload)
{
    const PrintedMetric *metric =
        workload->has_printed ? &g_array_index(workload->metrics, PrintedMetric, 0) : NULL;
    if (!metric || metric->source != SOURCE_BENCHMARK)
        return g_strdup(workload->run);
    g_auto(GStrv) arguments =
        google_benchmark_arguments("/dev/null", (const char *[]){metric->name, NULL});
    g_autofree char *words = words_join(WORDS(arguments));
    return command_with_arguments(workload->run, words);
}

static gboolean fail_changed(GError **error, const char *path)
{
    return fail_input(error,
                      "the input %s has changed since it was measured; put it back, or run "
                      "the experiment again",
                      path);
}

// A command such as `cd {dir} && {exe}` names every file of a folder, so one run shows which of
// them count. A file that the run itself writes is no input.
static gboolean check_unread(const Build *build, const GPtrArray *changed, double timeout_seconds,
                             GError **error)
{
    const RunContext context = chores_context(build, build->recipe->workload);
    g_autofree char *command = command_of(context.workload);
    g_auto(GStrv) argv = run_argv(&context, command, RUN_PROGRAM, NULL);
    const gint64 began_us = g_get_real_time();
    g_autoptr(ReadWatch) watch = read_watch_start(changed, error);
    if (!watch || !chores_run_once(build, &context, WORDS(argv), timeout_seconds, error))
        return FALSE;
    pointers_for_each (const char, path, changed)
        if (read_watch_take(watch, path_index) &&
            !digests_changed(build->cache->digests, path, began_us))
            return fail_changed(error, path);
    return TRUE;
}

gboolean run_inputs_check(const Build *build, char *const *stored, double timeout_seconds,
                          GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *key = stored && *stored ? private_digest("", "") : NULL;
    if (!stored || g_strcmp0(*stored, key) != 0)
        return TRUE;
    g_auto(GStrv) now = run_inputs_digests(build, workload);
    g_autoptr(GPtrArray) changed = find_changed(stored, now);
    g_autofree char *setup = run_setup_reading(workload);
    g_autoptr(GPtrArray) of_setup =
        folder_command_inputs((const char *[]){setup, NULL}, workload->dir);
    pointers_for_each (const char, path, changed)
        if (workload->serve || !g_file_test(path, G_FILE_TEST_EXISTS) || paths_have(of_setup, path))
            return fail_changed(error, path);
    return changed->len == 0 || check_unread(build, changed, timeout_seconds, error);
}
