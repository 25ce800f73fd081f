#include "runners/measure/serving.h"

#include "runners/process/folder.h"
#include "runners/process/server.h"

#include <string.h>

enum { LONGEST_WHOLE_LOG_BYTES = 4 << 20 };

static void take_servers_part(Reading *run, const Reading *server)
{
    run->user_ns = server->user_ns;
    run->system_ns = server->system_ns;
    run->waiting_ns = MAX(run->wall_ns - server->user_ns - server->system_ns, 0);
    run->max_rss_bytes = server->max_rss_bytes;
    run->page_faults = server->page_faults;
    run->threads = server->threads;
    run->crowded = run->escaped = FALSE;
    memcpy(run->counters, server->counters, sizeof run->counters);
}

static gboolean run_client(Server *server, const Heat *heat, Sampler *sampler, Reading *readings,
                           GError **error)
{
    if (!server_begin(server, heat->trace_ns, error))
        return FALSE;
    sampler_keep(sampler, TRUE);
    const gboolean ok = server_run_client(server, heat, readings, error);
    sampler_keep(sampler, FALSE);
    return ok && server_end(server, error);
}

gboolean serving_run(Runner *runner, const RunContext *context, const Heat *heat, Sampler *sampler,
                     Entry *entry, Reading *readings, GError **error)
{
    g_autoptr(Pinning) beside = pinning_new_beside(runner->pinning);
    g_autofree char *log = runner_slot_path(runner, entry->slot, SERVER_LOG_ENDING);
    const ServerSpec spec = {.context = *context,
                             .folder = heat->launches->folder,
                             .log_path = log,
                             .launcher = runner->launcher,
                             .bind_client = pinning_apply,
                             .binding = beside,
                             .timeout_seconds = heat->timeout_seconds,
                             .tick = heat->tick,
                             .tick_data = heat->tick_data,
                             .needs = heat->launches->needs};
    folder_remove(log);
    const gint64 began_us = g_get_monotonic_time();
    sampler_keep(sampler, FALSE);
    g_autoptr(Server) server = server_start(&spec, error);
    if (!server || (server->is_ready && !run_client(server, heat, sampler, readings, error)) ||
        !server_stop(server, FALSE, error))
        return FALSE;
    take_servers_part(readings, &server->reading);
    entry->aside_ns += 1000 * (g_get_monotonic_time() - began_us) - readings->wall_ns;
    entry->status = server->status;
    entry->detail = g_strdup(server->detail);
    return TRUE;
}

char **serving_port_names(const char *port)
{
    // The bare number could as well be a part of the answer.
    static const char *const leads[] = {"127.0.0.1:", "localhost:", "port ", "port=", "port: "};
    char **names = g_new0(char *, G_N_ELEMENTS(leads) + 1);
    for (gsize i = 0; i < G_N_ELEMENTS(leads); i++)
        names[i] = g_strconcat(leads[i], port, NULL);
    return names;
}

gboolean serving_join_logs(const Runner *runner, const Entry *entry, gboolean server_failed,
                           GError **error)
{
    g_autofree char *path = runner_slot_path(runner, entry->slot, ".stderr");
    g_autofree char *server_path = runner_slot_path(runner, entry->slot, SERVER_LOG_ENDING);
    const char *const logs[][2] = {{SERVER_LOG_TITLE, server_path}, {CLIENT_LOG_TITLE, path}};
    g_autoptr(GString) both = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(logs); i++) {
        const char *const *log = logs[server_failed ? 1 - i : i];
        g_autofree char *text = file_size(log[1]) > LONGEST_WHOLE_LOG_BYTES
                                    ? file_read_tail(log[1])
                                    : file_read_text(log[1]);
        if (text && *text)
            g_string_append_printf(both, "%s%s\n", log[0], g_strchomp(text));
    }
    g_autofree char *output = runner_slot_path(runner, entry->slot, ".stdout");
    return g_file_set_contents(path, both->str, (gssize)both->len, error) &&
           file_touch(output, error);
}
