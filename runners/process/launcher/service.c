// A server: a job that runs on between requests, with all that it forks or leaves behind as a
// daemon. While it does, the launcher has no other children.
#include "runners/process/launcher/parts.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_GROUPS = 16, STOP_LOOK_MS = 2, KILLED_MS = 5000, NS_PER_MS = 1000000 };

static Job server;
static Reading reading;
static struct {
    Usage reaped, at_begin;
    int64_t trace_ns;
    bool stopping;
    pid_t groups[MOST_GROUPS];
    Tripwire tripwires[MOST_GROUPS];
    unsigned group_count;
} state;

static bool is_crash(int status)
{
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP;
}

// A first process that exits with 0 may have left a daemon, which is then the last to end.
static void reap(void)
{
    struct rusage usage;
    int status = 0;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        state.reaped.user_ns += timeval_ns(usage.ru_utime);
        state.reaped.system_ns += timeval_ns(usage.ru_stime);
        state.reaped.page_faults += usage.ru_minflt + usage.ru_majflt;
        reading.max_rss_bytes = MAX(reading.max_rss_bytes, usage.ru_maxrss * 1024);
        const bool is_last = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) < 0;
        if (!reading.wait_status &&
            (is_crash(status) || (!state.stopping && (pid == server.pid || is_last))))
            reading.wait_status = status;
    }
    reading.gone = pid < 0 && errno == ECHILD;
}

// So that a daemon too dies with the launcher.
static void guard_group(pid_t group)
{
    for (unsigned i = 0; i < state.group_count; i++)
        if (state.groups[i] == group)
            return;
    if (group <= 0 || state.group_count == MOST_GROUPS)
        return;
    state.tripwires[state.group_count] = tripwire_arm(group);
    state.groups[state.group_count++] = group;
}

static Usage usage_so_far(void)
{
    reap();
    Usage usage = state.reaped;
    for (const Process *process = tree_list(0); process->pid; process++) {
        tree_add_usage(process->pid, &usage);
        guard_group(process->group);
    }
    return usage;
}

void service_start(Job job)
{
    reading = (Reading){0};
    state = (typeof(state)){0};
    server = job;
    server.reading = &reading;
    heat_start_job(&server);
    if (!server.done) {
        close(server.pidfd);
        guard_group(server.pid);
    }
}

static void look(void)
{
    reap();
    reading.flooded = heat_job_floods(&server);
}

// The reading's CPU time, counters and samples are of the time from this to end_measuring.
static void begin_measuring(int64_t trace_ns)
{
    state.trace_ns = trace_ns;
    if (trace_ns)
        heat_open_samples(&server);
    state.at_begin = usage_so_far();
    counters_collect((CounterReading[LAUNCHER_MAX_COUNTERS]){0});
}

static void end_measuring(void)
{
    counters_collect(reading.counters);
    const Usage now = usage_so_far(), *then = &state.at_begin;
    // Only the sum is exact.
    const int64_t cpu_ns = MAX(now.user_ns + now.system_ns - then->user_ns - then->system_ns, 0);
    reading.system_ns = MIN(MAX(now.system_ns - then->system_ns, 0), cpu_ns);
    reading.user_ns = cpu_ns - reading.system_ns;
    reading.page_faults = MAX(now.page_faults - then->page_faults, 0);
    reading.threads = now.threads;
    if (server.samples)
        (void)fclose(server.samples);
    server.samples = NULL;
    look();
}

static void signal_and_wait(int number, int64_t patience_ns)
{
    for (const Process *process = tree_list(0); process->pid; process++)
        kill(process->pid, number);
    struct pollfd hang_up = {STDIN_FILENO, POLLIN, 0};
    for (; !reading.gone && patience_ns > 0 && poll(&hang_up, 1, STOP_LOOK_MS) <= 0;
         patience_ns -= (int64_t)STOP_LOOK_MS * NS_PER_MS)
        reap();
}

// Asks all of its processes to end, and after `patience_ns` kills them.
static void stop(int64_t patience_ns)
{
    reap();
    state.stopping = true;
    signal_and_wait(SIGTERM, patience_ns);
    reading.timed_out = !reading.gone;
    // Its peak memory comes with its end, which tree_kill_all would throw away.
    signal_and_wait(SIGKILL, (int64_t)KILLED_MS * NS_PER_MS);
    for (unsigned i = 0; i < state.group_count; i++)
        tripwire_close(&state.tripwires[i]);
    tree_kill_all();
    counters_collect((CounterReading[LAUNCHER_MAX_COUNTERS]){0});
    free(server.strings[0]);
    free(server.strings);
    server = (Job){0};
}

const Reading *service_answer(const Request *request)
{
    if (request->kind == REQUEST_SERVER_LOOK)
        look();
    else if (request->kind == REQUEST_SERVER_BEGIN)
        begin_measuring(request->trace_ns);
    else if (request->kind == REQUEST_SERVER_END)
        end_measuring();
    else if (request->kind == REQUEST_SERVER_STOP)
        stop(request->timeout_ns);
    return &reading;
}

void service_wait(void)
{
    struct pollfd request = {STDIN_FILENO, POLLIN, 0};
    const struct timespec period = {0, state.trace_ns};
    while (server.samples && ppoll(&request, 1, &period, NULL) <= 0)
        trace_sample(server.pid, server.samples);
}
