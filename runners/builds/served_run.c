#include "runners/builds/served_run.h"

#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/server.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

// Adds NAME=VALUE for each value.
static void add_values(char ***words, const char *name, const char *const *values)
{
    for (; values && *values; values++)
        words_take(words, g_strconcat(name, "=", *values, NULL));
}

char **served_run_argv(const RunContext *context, const char *const *clients,
                       const char *result_path)
{
    const Workload *workload = context->workload;
    // Not the file's name, which a rebuild or an upgrade may since have taken away.
    char **words = NULL;
    words_take(&words, g_strdup_printf("/proc/%d/exe", getpid()));
    words_append(&words, "with-server");
    const char *const parts[][2] = {{"exe", context->paths.exe},   {"dir", context->paths.dir},
                                    {"data", context->paths.data}, {"prepare", workload->prepare},
                                    {"serve", workload->serve},    {"ready", workload->ready},
                                    {"result", result_path}};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        add_values(&words, parts[i][0], (const char *[]){parts[i][1], NULL});
    add_values(&words, "env", WORDS(workload->env));
    add_values(&words, "level", WORDS(context->level_env));
    add_values(&words, "client", clients);
    return words;
}

char *served_run_limit(double timeout_seconds)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat("timeout=", g_ascii_dtostr(number, sizeof number, timeout_seconds), NULL);
}

static char **values_of(char **words, const char *name)
{
    char **values = g_new0(char *, 1);
    for (; *words; words++)
        if (g_str_has_prefix(*words, name) && (*words)[strlen(name)] == '=')
            words_append(&values, *words + strlen(name) + 1);
    return values;
}

// Its own output is the step's log.
static void pass_on(const char *title, const char *path)
{
    g_autofree char *tail = file_read_tail(path);
    if (tail)
        dprintf(STDERR_FILENO, "%s%s\n", title, tail);
    unlink(path);
}

static gboolean run_client(Server *server, const char *command, const char *log,
                           ServedResult *result, GError **error)
{
    const ServerSpec *spec = &server->spec;
    g_auto(GStrv) argv = run_argv(&spec->context, command, RUN_HELPER, NULL);
    const Launch launch = {
        .folder = spec->folder, .stdout_path = log, .stderr_path = log, .argv = WORDS(argv)};
    const Heat heat = {
        .launches = &launch, .count = 1, .timeout_seconds = spec->timeout_seconds, .watch = TRUE};
    Reading reading = {0};
    if (!server_run_client(server, &heat, &reading, error))
        return FALSE;
    g_autofree char *ending = reading_ending(&reading);
    if (ending) {
        result->status = reading.overrun.limit == LIMIT_TIME ? STATUS_TIMEOUT : STATUS_NO_PROFILE;
        result->detail = word_intern(g_strdup_printf("the client (%s) %s", command, ending));
    }
    return TRUE;
}

static gboolean serve_clients(const ServerSpec *spec, char **clients, const char *client_log,
                              ServedResult *result, GError **error)
{
    g_autoptr(Server) server = server_start(spec, error);
    if (!server || !server_begin(server, 0, error))
        return FALSE;
    for (; *clients && !server->detail && !result->detail; clients++)
        if (!run_client(server, *clients, client_log, result, error))
            return FALSE;
    if (!server_end(server, error) || !server_stop(server, !result->detail, error))
        return FALSE;
    result->cpu_seconds = (double)(server->reading.user_ns + server->reading.system_ns) / 1e9;
    // The log of the one that failed comes last, where it is quoted from.
    if (server->detail) {
        pass_on(CLIENT_LOG_TITLE, client_log);
        *result = (ServedResult){server->status, g_intern_string(server->detail), 0};
    }
    pass_on(SERVER_LOG_TITLE, spec->log_path);
    pass_on(CLIENT_LOG_TITLE, client_log);
    return TRUE;
}

// Servers with a port of their own choosing cannot run side by side. The lock lasts until exit.
static void wait_for_turn(const char *result_path)
{
    g_autofree char *build = g_path_get_dirname(result_path);
    g_autofree char *builds = g_path_get_dirname(build);
    flock(open(builds, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_EX);
}

gboolean served_run(char **words, gboolean *succeeded, GError **error)
{
    const char *result_path = g_environ_getenv(words, "result");
    const char *timeout = g_environ_getenv(words, "timeout");
    g_autoptr(Workload) workload = workload_new("", "/");
    workload->prepare = g_strdup(g_environ_getenv(words, "prepare"));
    workload->serve = g_strdup(g_environ_getenv(words, "serve"));
    workload->ready = g_strdup(g_environ_getenv(words, "ready"));
    workload->env = values_of(words, "env");
    if (!result_path || !timeout || !workload->serve)
        return fail_input(error, "'with-server' is a step of optmatrix's own builds");
    if (!workload_mentions(workload, "{port}"))
        wait_for_turn(result_path);
    // Else the search for orphans could kill the launcher before that has killed the server.
    g_unsetenv(CHILD_MARK);

    g_auto(GStrv) level_env = values_of(words, "level");
    g_auto(GStrv) clients = values_of(words, "client");
    g_autofree char *server_log = g_strconcat(result_path, "-server", NULL);
    g_autofree char *client_log = g_strconcat(result_path, "-client", NULL);
    g_autofree char *port = server_choose_port(error);
    g_autoptr(Launcher) launcher = port ? launcher_new(NULL, NULL, error) : NULL;
    const CommandPaths paths = {.exe = g_environ_getenv(words, "exe"),
                                .dir = g_environ_getenv(words, "dir"),
                                .data = g_environ_getenv(words, "data"),
                                .port = port};
    const ServerSpec spec = {.context = {workload, level_env, paths},
                             .folder = ".",
                             .log_path = server_log,
                             .launcher = launcher,
                             .timeout_seconds = g_ascii_strtod(timeout, NULL)};
    char *problem = NULL;
    if (!launcher ||
        !chores_prepare(&spec.context, ".", client_log, spec.timeout_seconds, &problem, error))
        return FALSE;
    pass_on("", client_log);
    ServedResult result = {STATUS_NO_PROFILE, word_intern(problem), 0};
    if (!result.detail && !serve_clients(&spec, clients, client_log, &result, error))
        return FALSE;
    *succeeded = !result.detail;
    return file_write_variant(result_path,
                              g_variant_new("(i^ayd)", result.status,
                                            result.detail ? result.detail : "", result.cpu_seconds),
                              error);
}

ServedResult served_run_result(const char *result_path)
{
    g_autoptr(GVariant) stored = result_path ? file_read_variant(result_path, "(iayd)") : NULL;
    ServedResult result = {.detail = ""};
    if (stored)
        g_variant_get(stored, "(i^&ayd)", &result.status, &result.detail, &result.cpu_seconds);
    result.detail = *result.detail ? g_intern_string(result.detail) : NULL;
    return result;
}
