// The launcher: a program of its own, embedded in the tool, that starts every measured run.
// It is separate because a child's peak memory includes its parent's, and because someone must
// outlive a killed tool to end the programs that lockstep has stopped. So it uses libc alone.
#include "runners/process/launcher/parts.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static JobPids *job_pids;

static _Noreturn void leave(void)
{
    tree_kill_all();
    _exit(0);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        leave();
    return memory;
}

static void receive(void *buffer, size_t size)
{
    if (size && recv(STDIN_FILENO, buffer, size, MSG_WAITALL) != (ssize_t)size)
        leave();
}

static void reply(const void *buffer, size_t size)
{
    if (send(STDIN_FILENO, buffer, size, MSG_NOSIGNAL) != (ssize_t)size)
        leave();
}

static Job receive_job(uint32_t place, Reading *reading)
{
    JobHeader header;
    receive(&header, sizeof header);
    char *text = allocate(header.text_size, 1);
    receive(text, header.text_size);
    size_t count = 0;
    for (uint32_t i = 0; i < header.text_size; i++)
        count += text[i] == '\0';
    char **strings = allocate(count + 3, sizeof *strings);
    strings[0] = text;
    for (size_t i = 1; i < count; i++)
        strings[i] = strings[i - 1] + strlen(strings[i - 1]) + 1;
    char **after_argv = strings + count - header.environment_count;
    memmove(after_argv + 1, after_argv, header.environment_count * sizeof *strings);
    *after_argv = NULL;
    return (Job){.strings = strings,
                 .environment = header.environment_count ? after_argv + 1 : environ,
                 .slice_ns = header.slice_ns,
                 .file_bytes = header.file_bytes,
                 .reading = reading,
                 .shown_pid = &(*job_pids)[place]};
}

static void serve_heat(const Request *request)
{
    Job *jobs = allocate(request->count, sizeof *jobs);
    Reading *readings = allocate(request->count, sizeof *readings);
    for (uint32_t i = 0; i < request->count; i++)
        jobs[i] = receive_job(i, &readings[i]);
    if (!heat_run(jobs, request))
        leave();
    tree_kill_all();
    reply(readings, request->count * sizeof *readings);
    for (uint32_t i = 0; i < request->count; i++) {
        free(jobs[i].strings[0]);
        free(jobs[i].strings);
    }
    free(jobs);
    free(readings);
}

static void serve_counters(const Request *request)
{
    struct perf_event_attr *events = allocate(request->count, sizeof *events);
    receive(events, request->count * sizeof *events);
    const int32_t failure = counters_open(events, request->count);
    reply(&failure, sizeof failure);
    free(events);
}

int main(void)
{
    // In a session of its own, neither Ctrl-C nor a kill of the tool's group reaches it.
    setsid();
    prctl(PR_SET_NAME, "om-launcher");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // Jobs must not inherit what nohup or a shell's & has ignored.
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    job_pids = mmap(NULL, sizeof *job_pids, PROT_READ | PROT_WRITE, MAP_SHARED, STDOUT_FILENO, 0);
    if (job_pids == MAP_FAILED)
        leave();
    heat_prepare();
    for (;;) {
        Request request;
        service_wait();
        receive(&request, sizeof request);
        if (request.kind == REQUEST_SERVER_START)
            service_start(receive_job(0, NULL));
        if (request.kind == REQUEST_COUNTERS)
            serve_counters(&request);
        else if (request.kind == REQUEST_HEAT)
            serve_heat(&request);
        else
            reply(service_answer(&request), sizeof(Reading));
    }
}
