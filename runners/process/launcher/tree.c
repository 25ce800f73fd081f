// The launcher's descendants, as /proc shows them. It is their subreaper, so none gets away.
#include "runners/process/launcher/parts.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TEXT_SIZE = 1024, MOST_PROCESSES = 4096 };
// The fields of /proc/PID/stat, counted from the name.
enum { PARENT = 2, GROUP, FIRST_FAULTS = 8, LAST_FAULTS = 11, THREADS = 18 };
enum { SYSTEM = 13, CHILD_USER, CHILD_SYSTEM };

static bool read_proc(pid_t pid, const char *name, char *text)
{
    (void)snprintf(text, TEXT_SIZE, "/proc/%d/%s", pid, name);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t size = read(file, text, TEXT_SIZE - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static long field_of(const char *text, int index)
{
    for (; text && index > 0; index--)
        text = strchr(text + 1, ' ');
    return text ? strtol(text, NULL, 10) : 0;
}

static bool describe(pid_t pid, Process *process)
{
    char text[TEXT_SIZE];
    if (pid <= 1 || !read_proc(pid, "stat", text))
        return false;
    const char *after_name = strrchr(text, ')');
    *process =
        (Process){pid, (pid_t)field_of(after_name, PARENT), (pid_t)field_of(after_name, GROUP),
                  (int)field_of(after_name, THREADS), after_name[2]};
    return true;
}

// 0 at the end, where it closes the listing.
static pid_t next_pid(DIR *listing)
{
    if (!listing)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            return pid;
    }
    closedir(listing);
    return 0;
}

static bool descends_from(Process process, pid_t ancestor)
{
    while (process.parent != ancestor)
        if (!describe(process.parent, &process))
            return false;
    return true;
}

const Process *tree_list(pid_t eldest)
{
    static Process processes[MOST_PROCESSES + 1];
    Process *next = processes;
    DIR *proc = opendir("/proc");
    for (pid_t pid; (pid = next_pid(proc));)
        if (next < processes + MOST_PROCESSES && pid >= eldest && describe(pid, next) &&
            descends_from(*next, getpid()))
            next++;
    next->pid = 0;
    return processes;
}

unsigned tree_runnable_threads(pid_t group, pid_t *threads, unsigned most)
{
    unsigned count = 0;
    for (const Process *process = tree_list(group); process->pid; process++) {
        char path[TEXT_SIZE];
        (void)snprintf(path, sizeof path, "/proc/%d/task", process->pid);
        DIR *tasks = opendir(path);
        Process own;
        for (pid_t thread; (thread = next_pid(tasks));)
            if (count < most && describe(thread, &own) && own.state == 'R')
                threads[count++] = thread;
    }
    return count;
}

Scheduled tree_scheduled(pid_t pid)
{
    char text[TEXT_SIZE];
    return read_proc(pid, "schedstat", text) ? (Scheduled){field_of(text, 0), field_of(text, 1)}
                                             : (Scheduled){0, 0};
}

void tree_add_usage(pid_t pid, Usage *usage)
{
    char text[TEXT_SIZE];
    clockid_t clock;
    struct timespec cpu;
    if (!read_proc(pid, "stat", text) || clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &cpu) != 0)
        return;
    const char *fields = strrchr(text, ')');
    const int64_t tick_ns = 1000000000 / sysconf(_SC_CLK_TCK);
    usage->system_ns += (field_of(fields, SYSTEM) + field_of(fields, CHILD_SYSTEM)) * tick_ns;
    usage->user_ns += (int64_t)cpu.tv_sec * 1000000000 + cpu.tv_nsec +
                      (field_of(fields, CHILD_USER) - field_of(fields, SYSTEM)) * tick_ns;
    for (int field = FIRST_FAULTS; field <= LAST_FAULTS; field++)
        usage->page_faults += field_of(fields, field);
    if (field_of(fields, THREADS) > usage->threads)
        usage->threads = (int)field_of(fields, THREADS);
}

void tree_kill_all(void)
{
    // Each death hands the launcher its orphans, so this also gets those born meanwhile.
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped > 0)
            continue;
        const Process *process = tree_list(0);
        if (!process->pid)
            return;
        for (; process->pid; process++)
            kill(process->pid, SIGKILL);
        waitpid(-1, NULL, 0);
    }
}
