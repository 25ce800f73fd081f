#include "runners/process/server.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define READY_SECONDS 60.0
#define READY_SHARE_OF_TIMEOUT 0.1
#define PATIENCE_SECONDS 0.5
#define TRAINING_PATIENCE_SECONDS 30.0
enum { FIRST_PAUSE_MS = 2, LONGEST_PAUSE_MS = 200, DYING_MS = 100, NOT_FOUND = 127 };

char *server_choose_port(GError **error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    g_auto(Descriptor) probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0 && bind(probe, (struct sockaddr *)&address, size) == 0 &&
        getsockname(probe, (struct sockaddr *)&address, &size) == 0)
        return g_strdup_printf("%u", ntohs(address.sin_port));
    fail_errno(error, "cannot find a free port on 127.0.0.1");
    return NULL;
}

// Keeps only the first failure, which is the cause of the rest.
G_GNUC_PRINTF(3, 4) static void put_failure(Server *server, Status status, const char *format, ...)
{
    if (server->detail)
        return;
    va_list arguments;
    va_start(arguments, format);
    server->status = status;
    server->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static gboolean ask(Server *server, Request request, const char *when, GError **error)
{
    const Reading *reading = &server->reading;
    if (!launcher_ask_server(server->spec.launcher, request, NULL, &server->reading, error))
        return FALSE;
    g_autofree char *ending = reading_ending(reading);
    if (ending)
        put_failure(server, reading->flooded ? STATUS_WRONG_OUTPUT : STATUS_CRASHED,
                    "the server %s %s", ending, when);
    return TRUE;
}

static void watch_server(void *data)
{
    Server *server = data;
    const Heat *heat = server->heat;
    if (heat->tick)
        heat->tick(heat->tick_data);
    ask(server, (Request){.kind = REQUEST_SERVER_LOOK},
        server->is_ready ? "during the run" : "before it was ready", NULL);
    if (server->detail)
        launcher_hang_up(server->clients);
}

gboolean server_run_client(Server *server, const Heat *heat, Reading *readings, GError **error)
{
    Heat watched = *heat;
    watched.tick = watch_server;
    watched.tick_data = server;
    watched.trace_ns = 0;
    server->heat = heat;
    g_autoptr(GError) failure = NULL;
    // A dying server's sockets close a moment before its death shows.
    if (launcher_run(server->clients, &watched, readings, &failure))
        return !server->is_ready || !readings->wait_status ||
               interrupt_poll(NULL, 0, DYING_MS, error);
    if (server->detail && g_error_matches(failure, OPTMATRIX_ERROR, ERROR_SYSTEM))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

// `seconds` is how long it was waited for, or 0 when `ready` could not even be run.
static void blame_ready(Server *server, const Reading *probe, const char *log, double seconds)
{
    const char *ready = server->spec.context.workload->ready;
    g_autofree char *ending = probe->timed_out ? g_strdup("did not end") : reading_ending(probe);
    g_autofree char *said = file_read_tail(log);
    g_autofree char *first_line = pattern_capture("(.*)", said);
    g_autofree char *how = g_strjoin(": ", ending, first_line, NULL);
    g_autofree char *why = ready ? g_strdup_printf("'ready' (%s) %s", ready, how)
                                 : g_strdup("nothing listened on {port}");
    if (seconds > 0)
        put_failure(server, STATUS_TIMEOUT, "the server was not ready after %g s; %s", seconds,
                    why);
    else
        put_failure(server, STATUS_CRASHED, "%s", why);
}

static gboolean await_ready(Server *server, GError **error)
{
    const ServerSpec *spec = &server->spec;
    const double limit = fmin(spec->timeout_seconds,
                              fmax(READY_SECONDS, READY_SHARE_OF_TIMEOUT * spec->timeout_seconds));
    g_auto(GStrv) argv =
        run_argv(&spec->context, run_ready_command(spec->context.workload), RUN_HELPER, NULL);
    g_autofree char *log = g_strconcat(spec->log_path, "-ready", NULL);
    const Launch launch = {
        .folder = spec->folder, .stdout_path = log, .stderr_path = log, .argv = WORDS(argv)};
    g_autoptr(GTimer) timer = g_timer_new();
    for (int pause_ms = FIRST_PAUSE_MS; !server->detail;
         pause_ms = MIN(pause_ms + pause_ms / 2, LONGEST_PAUSE_MS)) {
        if (!interrupt_poll(NULL, 0, pause_ms, error))
            return FALSE;
        const Heat heat = {.launches = &launch,
                           .count = 1,
                           .timeout_seconds = fmax(limit - g_timer_elapsed(timer, NULL), 1),
                           .tick = spec->tick,
                           .tick_data = spec->tick_data};
        Reading probe = {0};
        if (!server_run_client(server, &heat, &probe, error) ||
            !ask(server, (Request){.kind = REQUEST_SERVER_LOOK}, "before it was ready", error))
            return FALSE;
        if (spec->tick)
            spec->tick(spec->tick_data);
        if (server->reading.gone)
            put_failure(server, STATUS_CRASHED, "the server exited before it was ready");
        else if (!probe.wait_status && !probe.start_errno)
            break;
        else if (probe.start_errno || probe.wait_status == W_EXITCODE(NOT_FOUND, 0))
            blame_ready(server, &probe, log, 0);
        else if (g_timer_elapsed(timer, NULL) >= limit)
            blame_ready(server, &probe, log, limit);
    }
    unlink(log);
    server->is_ready = !server->detail;
    return TRUE;
}

Server *server_start(const ServerSpec *spec, GError **error)
{
    g_autoptr(Server) server =
        NEW(Server, .spec = *spec, .clients = launcher_new(spec->bind_client, spec->binding, error),
            .status = STATUS_OK);
    g_auto(GStrv) settings = NULL;
    g_auto(GStrv) argv =
        run_argv(&spec->context, spec->context.workload->serve, RUN_PROGRAM, &settings);
    const Launch launch = {.folder = spec->folder,
                           .stdout_path = spec->log_path,
                           .stderr_path = spec->log_path,
                           .argv = WORDS(argv),
                           .settings = WORDS(settings),
                           .needs = spec->needs};
    if (!server->clients ||
        !launcher_ask_server(spec->launcher, (Request){.kind = REQUEST_SERVER_START}, &launch,
                             &server->reading, error))
        return NULL;
    if (server->reading.start_errno)
        put_failure(server, STATUS_CRASHED, "cannot start %s: %s", argv[0],
                    g_strerror(server->reading.start_errno));
    return await_ready(server, error) ? g_steal_pointer(&server) : NULL;
}

gboolean server_begin(Server *server, gint64 trace_ns, GError **error)
{
    return ask(server, (Request){.kind = REQUEST_SERVER_BEGIN, .trace_ns = trace_ns},
               "during the run", error);
}

gboolean server_end(Server *server, GError **error)
{
    return ask(server, (Request){.kind = REQUEST_SERVER_END}, "during the run", error);
}

gboolean server_stop(Server *server, gboolean must_exit, GError **error)
{
    const double patience =
        fmin(server->spec.timeout_seconds,
             must_exit && !server->detail ? TRAINING_PATIENCE_SECONDS : PATIENCE_SECONDS);
    if (!ask(server, (Request){.kind = REQUEST_SERVER_STOP, .timeout_ns = (gint64)(patience * 1e9)},
             "after the run", error))
        return FALSE;
    if (must_exit && server->reading.timed_out)
        put_failure(server, STATUS_NO_PROFILE,
                    "the server was still running %g s after SIGTERM, and killing it "
                    "lost its counts; make it exit on SIGTERM, or end 'train' with "
                    "a command that shuts it down",
                    patience);
    return TRUE;
}
