// A workload's server, from its start until all of it has ended. A launcher holds it, so nothing
// of it outlives the tool; `ready` and the clients have a launcher of their own, so the server's
// counters and samples hold nothing of theirs.
#pragma once

#include "matrix/experiment/run.h"
#include "matrix/owner.h"
#include "matrix/results/records.h"
#include "runners/process/launcher.h"

#define SERVER_LOG_TITLE "--- the server printed:\n"
#define CLIENT_LOG_TITLE "--- the client printed:\n"

typedef struct {
    RunContext context;
    const char *folder;
    const char *log_path; // takes the server's output; that of `ready` goes beside it
    Launcher *launcher;
    GSpawnChildSetupFunc bind_client; // see launcher_new; may be NULL
    gpointer binding;
    double timeout_seconds;
    void (*tick)(void *data); // see Heat
    void *tick_data;
    const Needs *needs; // see Launch
} ServerSpec;

typedef struct {
    ServerSpec spec;
    Launcher *clients;
    const Heat *heat; // the one that is running
    Reading reading;  // the server's
    gboolean is_ready;
    Status status; // STATUS_OK until the server fails
    char *detail;
} Server;

// A port of 127.0.0.1 that nothing has now, as text.
char *server_choose_port(GError **error);

// Returns once the server is ready, or has failed. The spec's strings are borrowed.
Server *server_start(const ServerSpec *spec, GError **error);
// After an error the server may still run, until its launcher is freed.
DEFINE_FREE(Server, server_free, (clients, launcher_free), detail)

// The server's reading, and its samples through ptrace, are of the time between these two.
gboolean server_begin(Server *server, gint64 trace_ns, GError **error);
gboolean server_end(Server *server, GError **error);
// Like launcher_run, but it gives up when the server fails.
gboolean server_run_client(Server *server, const Heat *heat, Reading *readings, GError **error);
// By SIGTERM. With `must_exit`, as for training, having to kill it is its failure.
gboolean server_stop(Server *server, gboolean must_exit, GError **error);
