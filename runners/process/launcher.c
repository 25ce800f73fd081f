#include "runners/process/launcher.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/owner.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 200 };

// Embedded, so that the tool stays one file to copy or install.
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name "_end:\n"              \
            ".popsection\n.globl " #name ", " #name "_end\n.hidden " #name ", " #name "_end")
EMBED(launcher_image, LAUNCHER_PATH);
EMBED(clock_image, LAUNCHER_PATH "-clock.so");
extern const char launcher_image[], launcher_image_end[], clock_image[], clock_image_end[];

struct Launcher {
    GPid pid;
    int socket;
    JobPids *job_pids;
    GArray *jobs; // WatchedJob: those of the last heat, or the server
};

typedef struct {
    Meter meter;
    Overrun overrun;
} WatchedJob;

static void stay_unbound(gpointer unused G_GNUC_UNUSED)
{
}

// As a file in memory; -1 with errno set.
static int unpack(const char *name, const char *image, const char *end)
{
    g_auto(Descriptor) file = memfd_create(name, MFD_CLOEXEC);
    const gssize size = (gssize)((guintptr)end - (guintptr)image);
    return file >= 0 && write(file, image, (gsize)size) == size ? g_steal_fd(&file) : -1;
}

// The file stays open for as long as the tool runs. No disk has it, so no script can come to name
// it.
const char *launcher_clock_path(GError **error)
{
    static char *path;
    if (path)
        return path;
    const int file = unpack("om-clock", clock_image, clock_image_end);
    if (file < 0)
        fail_errno(error, "cannot unpack the clock");
    else
        path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    return path;
}

static gboolean spawn_image(Launcher *launcher, GSpawnChildSetupFunc setup, gpointer setup_data,
                            GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "cannot connect to the launcher");
    launcher->socket = ends[0];
    g_auto(Descriptor) its_end = ends[1],
                       image = unpack("om-launcher", launcher_image, launcher_image_end),
                       shared = memfd_create("om-jobs", MFD_CLOEXEC);
    if (ftruncate(shared, sizeof(JobPids)) == 0)
        launcher->job_pids = mmap(NULL, sizeof(JobPids), PROT_READ, MAP_SHARED, shared, 0);
    if (launcher->job_pids == MAP_FAILED || image < 0)
        return fail_errno(error, "cannot unpack the launcher");
    // Given a `setup`, GLib closes the child's descriptors only at its exec, after the kernel has
    // opened this one.
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", image);
    return g_spawn_async_with_fds(
        NULL, (char *[]){path, "om-launcher", NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDERR_TO_DEV_NULL,
        setup ? setup : stay_unbound, setup_data, &launcher->pid, its_end, shared, -1, error);
}

Launcher *launcher_new(GSpawnChildSetupFunc setup, gpointer setup_data, GError **error)
{
    g_autoptr(Launcher) launcher =
        NEW(Launcher, 0, -1, MAP_FAILED, g_array_new(FALSE, FALSE, sizeof(WatchedJob)));
    // The first answer shows that it is ready to be watched.
    const gboolean is_ready = spawn_image(launcher, setup, setup_data, error) &&
                              launcher_set_counters(launcher, NULL, 0, error);
    return is_ready ? g_steal_pointer(&launcher) : NULL;
}

void launcher_free(Launcher *launcher)
{
    close(launcher->socket);
    if (launcher->pid > 0)
        waitpid(launcher->pid, NULL, 0);
    if (launcher->job_pids != MAP_FAILED)
        munmap((void *)launcher->job_pids, sizeof(JobPids));
    g_array_unref(launcher->jobs);
    g_free(launcher);
}

GPid launcher_pid(const Launcher *launcher)
{
    return launcher->pid;
}

static gboolean fail_lost(GError **error)
{
    return fail_as(error, ERROR_SYSTEM, "the launcher process has gone");
}

// Kills each job that has passed a limit. A job that runs alone is watched from the launcher down,
// which takes in the processes that it has let go of.
static void watch_jobs(const Launcher *launcher)
{
    array_for_each (WatchedJob, job, launcher->jobs) {
        const pid_t pid = (*launcher->job_pids)[job_index];
        if (pid <= 0 || job->overrun.limit)
            continue;
        job->overrun = meter_check(&job->meter, launcher->jobs->len == 1 ? launcher->pid : pid);
        if (job->overrun.limit)
            kill(-pid, SIGKILL);
    }
}

static void fill_in_overrun(const WatchedJob *job, double timeout_seconds, Reading *reading)
{
    if (job->overrun.limit)
        reading->overrun = job->overrun;
    else if (reading->flooded)
        reading->overrun = (Overrun){LIMIT_OUTPUT, MOST_OUTPUT_BYTES};
    else if (reading->timed_out && timeout_seconds > 0)
        reading->overrun = (Overrun){LIMIT_TIME, timeout_seconds};
    else
        reading->overrun = meter_check_ending(&job->meter, reading->wait_status);
}

static gboolean exchange(const Launcher *launcher, const GString *request, const Heat *heat,
                         void *reply, gsize reply_size, GError **error)
{
    for (gssize sent = 0, size = 0; sent < (gssize)request->len; sent += size) {
        size = send(launcher->socket, request->str + sent, request->len - sent, MSG_NOSIGNAL);
        if (size <= 0)
            return fail_lost(error);
    }
    struct pollfd watched = {.fd = launcher->socket, .events = POLLIN};
    for (gsize received = 0; received < reply_size;) {
        if (!interrupt_poll(&watched, 1, TICK_MS, error))
            return FALSE;
        if (!watched.revents) {
            if (heat)
                watch_jobs(launcher);
            if (heat && heat->tick)
                heat->tick(heat->tick_data);
            continue;
        }
        const gssize size =
            recv(launcher->socket, (char *)reply + received, reply_size - received, 0);
        if (size <= 0)
            return fail_lost(error);
        received += (gsize)size;
    }
    return TRUE;
}

gboolean launcher_set_counters(Launcher *launcher, const struct perf_event_attr *events,
                               guint count, GError **error)
{
    const Request header = {.kind = REQUEST_COUNTERS, .count = count};
    g_autoptr(GString) request = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(request, (const char *)events, (gssize)(count * sizeof *events));
    int32_t failure = 0;
    if (!exchange(launcher, request, NULL, &failure, sizeof failure, error))
        return FALSE;
    errno = failure;
    return !failure || fail_errno(error, "cannot open the counters");
}

static void append_launch(Launcher *launcher, GString *request, const Launch *launch)
{
    Limits limits = limits_for_work(launch->folder, 0, launch->needs);
    limits.wall_seconds = INFINITY; // the launcher times each job's own turns
    g_array_append_vals(launcher->jobs, &(WatchedJob){.meter = meter_start(limits)}, 1);
    g_auto(GStrv) environment =
        launch->settings && *launch->settings ? child_environment(launch->settings) : NULL;
    const char *const paths[] = {launch->folder, launch->stdout_path, launch->stderr_path, NULL};
    g_auto(GStrv) words = words_concat(paths, launch->argv);
    words_extend(&words, WORDS(environment));
    g_autoptr(GString) text = words_to_block(WORDS(words));
    const JobHeader job = {launch->slice_ns, (uint64_t)limits.file_bytes, (uint32_t)text->len,
                           environment ? g_strv_length(environment) : 0};
    g_string_append_len(request, (const char *)&job, sizeof job);
    g_string_append_len(request, text->str, (gssize)text->len);
}

gboolean launcher_run(Launcher *launcher, const Heat *heat, Reading *readings, GError **error)
{
    const Request header = {REQUEST_HEAT, heat->count,    (int64_t)(heat->timeout_seconds * 1e9),
                            heat->watch,  heat->trace_ns, heat->pauses};
    g_autoptr(GString) request = g_string_new_len((const char *)&header, sizeof header);
    g_assert(heat->count <= MOST_JOBS);
    g_array_set_size(launcher->jobs, 0);
    for (guint i = 0; i < heat->count; i++)
        append_launch(launcher, request, &heat->launches[i]);
    if (!exchange(launcher, request, heat, readings, heat->count * sizeof *readings, error))
        return FALSE;
    array_for_each (const WatchedJob, job, launcher->jobs)
        fill_in_overrun(job, heat->timeout_seconds, &readings[job_index]);
    return TRUE;
}

gboolean launcher_ask_server(Launcher *launcher, Request request, const Launch *launch,
                             Reading *reading, GError **error)
{
    g_autoptr(GString) text = g_string_new_len((const char *)&request, sizeof request);
    if (launch) {
        g_array_set_size(launcher->jobs, 0);
        append_launch(launcher, text, launch);
    }
    if (request.kind == REQUEST_SERVER_LOOK)
        watch_jobs(launcher);
    if (!exchange(launcher, text, NULL, reading, sizeof *reading, error))
        return FALSE;
    fill_in_overrun(&g_array_index(launcher->jobs, WatchedJob, 0), 0, reading);
    return TRUE;
}

char *reading_ending(const Reading *reading)
{
    if (reading->start_errno)
        return g_strdup_printf("cannot start: %s", g_strerror(reading->start_errno));
    return reading->overrun.limit ? overrun_describe(reading->overrun)
                                  : wait_status_describe(reading->wait_status);
}

void launcher_hang_up(Launcher *launcher)
{
    shutdown(launcher->socket, SHUT_WR);
}
