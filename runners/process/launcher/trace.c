#include "runners/process/launcher/trace.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "runners/process/launcher/tree.h"

enum { MOST_THREADS = 1024, LINE_SIZE = 4352, EVENT_SHIFT = 8 };

static void write_place(pid_t thread, unsigned long long address, FILE *out)
{
    char line[LINE_SIZE];
    (void)snprintf(line, sizeof line, "/proc/%d/maps", thread);
    FILE *maps = fopen(line, "re");
    while (maps && fgets(line, sizeof line, maps)) {
        char *at = line;
        const unsigned long long start = strtoull(at, &at, 16), end = strtoull(at + 1, &at, 16);
        if (address < start || address >= end)
            continue;
        const unsigned long long offset = strtoull(at + strlen(" rwxp "), &at, 16);
        const char *path = strpbrk(at, "/[");
        (void)fprintf(out, "%llx %s", path ? address - start + offset : 0,
                      path ? path : "[generated code]\n");
        break;
    }
    if (maps)
        (void)fclose(maps);
}

static void sample_thread(pid_t thread, pid_t job, FILE *out)
{
    if (ptrace(PTRACE_SEIZE, thread, 0, 0) != 0)
        return;
    ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    siginfo_t stop = {0};
    if (waitid(P_PID, (id_t)thread, &stop, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0)
        return;
    // It ended instead. Its parent hears of that only once the tracer has; the job's end is left
    // for whoever started it.
    if (stop.si_code != CLD_TRAPPED) {
        if (thread != job)
            waitpid(thread, NULL, __WALL);
        return;
    }
    struct __ptrace_syscall_info registers = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof registers, &registers) > 0)
        write_place(thread, registers.instruction_pointer, out);
    // A signal that arrived first is handed on.
    ptrace(PTRACE_DETACH, thread, 0, (long)(stop.si_status >> EVENT_SHIFT ? 0 : stop.si_status));
}

void trace_sample(pid_t job, FILE *out)
{
    static unsigned turn;
    pid_t threads[MOST_THREADS];
    const unsigned count = tree_runnable_threads(job, threads, MOST_THREADS);
    // More may be ready to run than there are CPUs, and then each has only its share of the time.
    cpu_set_t allowed;
    const unsigned cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : count;
    for (unsigned i = 0; i < count && i < cpus; i++)
        sample_thread(threads[turn++ % count], job, out);
}
