// Runs jobs to their end on the launcher's own CPUs. One job simply runs. Several run in lockstep:
// each gets a turn while the others are stopped, so all meet the same clock and the same
// neighbours.
#include "runners/process/launcher/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FOLDER, STDOUT_PATH, STDERR_PATH, ARGV };
enum { NS_PER_S = 1000000000, FIRST_LOOK_NS = 1000000, LONGEST_LOOK_NS = 200000000 };
enum { LONGEST_PREEMPTION_NS = 10000000 };

// Counters are opened on the launcher, stay off there, and are inherited by every job at its exec.
// Only one job runs at a time, so what they gain during a turn is that job's.
static int descriptors[LAUNCHER_MAX_COUNTERS];
static CounterReading previous[LAUNCHER_MAX_COUNTERS];
static uint32_t open_count;

int counters_open(struct perf_event_attr *events, uint32_t count)
{
    while (open_count)
        close(descriptors[--open_count]);
    for (; open_count < count && open_count < LAUNCHER_MAX_COUNTERS; open_count++) {
        struct perf_event_attr *event = &events[open_count];
        event->disabled = event->inherit = event->enable_on_exec = 1;
        event->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        descriptors[open_count] =
            (int)syscall(SYS_perf_event_open, event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (descriptors[open_count] < 0)
            return errno;
        previous[open_count] = (CounterReading){0};
    }
    return 0;
}

void counters_collect(CounterReading *totals)
{
    for (uint32_t i = 0; i < open_count; i++) {
        CounterReading now;
        if (read(descriptors[i], &now, sizeof now) != sizeof now)
            continue;
        totals[i].value += now.value - previous[i].value;
        totals[i].enabled_ns += now.enabled_ns - previous[i].enabled_ns;
        totals[i].running_ns += now.running_ns - previous[i].running_ns;
        previous[i] = now;
    }
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

enum { SHORT_SLICE_NS = 100000 };

// The kernel's sched_attr, which glibc declares only from 2.41.
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
} Scheduling;

static Scheduling of_jobs;

static bool schedule(const Scheduling *scheduling)
{
    return syscall(SYS_sched_setattr, 0, scheduling, 0) == 0;
}

// A real-time job yields only to a higher priority. Where the launcher may not rise above it, the
// job goes one below.
static void outrank_real_time(void)
{
    Scheduling own = of_jobs;
    own.priority++;
    if (!schedule(&own) && --of_jobs.priority == 0)
        of_jobs.policy = SCHED_OTHER;
}

// The launcher shares its CPU with the jobs, and must get it when a turn is over. The jobs run as
// the user started the tool, under nice or chrt.
static void take_priority(void)
{
    if (syscall(SYS_sched_getattr, 0, &of_jobs, sizeof of_jobs, 0) != 0)
        return;
    if (of_jobs.policy == SCHED_FIFO || of_jobs.policy == SCHED_RR) {
        outrank_real_time();
        return;
    }
    // A short slice (Linux 6.12) lets it in as soon as it wakes, which SCHED_BATCH would not.
    Scheduling own = of_jobs;
    own.policy = SCHED_OTHER;
    own.runtime_ns = SHORT_SLICE_NS;
    schedule(&own);
}

void heat_prepare(void)
{
    // With one event that is not inherited, the kernel no longer swaps the launcher's perf context
    // with a job's to save time, which would hand the job our counters for good.
    struct perf_event_attr anchor = {.type = PERF_TYPE_SOFTWARE,
                                     .size = sizeof anchor,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .exclude_kernel = 1};
    syscall(SYS_perf_event_open, &anchor, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    take_priority();
}

static _Noreturn void become_job(const Job *job, const int *files, volatile int *failure)
{
    setpgid(0, 0);
    if (of_jobs.size)
        schedule(&of_jobs);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int target = 0; target < 3; target++)
        dup2(files[target], target);
    if (chdir(job->strings[FOLDER]) == 0)
        execve(job->strings[ARGV], job->strings + ARGV, job->environment);
    *failure = errno;
    _exit(127);
}

int64_t heat_start_job(Job *job)
{
    const int writing = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    const int output = open(job->strings[STDOUT_PATH], writing, 0666);
    const int files[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), output,
                         strcmp(job->strings[STDOUT_PATH], job->strings[STDERR_PATH]) == 0
                             ? fcntl(output, F_DUPFD_CLOEXEC, 0)
                             : open(job->strings[STDERR_PATH], writing, 0666)};
    volatile int failure = files[0] < 0 || files[1] < 0 || files[2] < 0 ? errno : 0;
    // The job inherits this, which keeps the call off its clock.
    struct rlimit files_limit;
    getrlimit(RLIMIT_FSIZE, &files_limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){job->file_bytes, files_limit.rlim_max});
    *job->shown_pid = 0;
    const int64_t began_ns = now_ns();
    if (!failure) {
        // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): a fork would be on the clock.
        const pid_t pid = vfork();
        if (pid == 0)
            become_job(job, files, &failure); // NOLINT(clang-analyzer-unix.Vfork)
        *job->shown_pid = job->pid = pid;
        job->pidfd = pid > 0 ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
        if (job->pidfd < 0)
            failure = errno;
    }
    for (int i = 0; i < 3; i++)
        close(files[i]);
    job->reading->start_errno = failure;
    job->done = job->pid <= 0 || job->pidfd < 0;
    return began_ns;
}

static void finish(Job *job, bool alone)
{
    Reading *reading = job->reading;
    const Scheduled first = alone ? tree_scheduled(job->pid) : (Scheduled){0, 0};
    kill(-job->pid, SIGKILL);
    kill(job->pid, SIGKILL);
    *job->shown_pid = 0;
    struct rusage usage = {0};
    wait4(job->pid, &reading->wait_status, 0, &usage);
    close(job->pidfd);
    tripwire_close(&job->tripwire);
    if (job->samples)
        (void)fclose(job->samples);
    job->done = true;

    reading->user_ns = timeval_ns(usage.ru_utime);
    reading->system_ns = timeval_ns(usage.ru_stime);
    reading->max_rss_bytes = (int64_t)usage.ru_maxrss * 1024;
    reading->written_bytes = (int64_t)usage.ru_oublock * 512;
    reading->page_faults = usage.ru_minflt + usage.ru_majflt;
    reading->context_switches = usage.ru_nvcsw + usage.ru_nivcsw;
    // Its exit is one voluntary switch. Without another it never slept, whatever the clocks say.
    const int64_t cpu_ns = reading->user_ns + reading->system_ns;
    const int64_t absent_ns = reading->wall_ns - cpu_ns - first.delay_ns;
    if (alone && usage.ru_nvcsw > 1 && absent_ns > 0)
        reading->waiting_ns = absent_ns;
    // The delays of other threads and processes are gone with them; only their number is known.
    reading->crowded = reading->waiting_ns > 0 && first.running_ns < cpu_ns * 9 / 10 &&
                       usage.ru_nivcsw * LONGEST_PREEMPTION_NS > reading->waiting_ns;
}

typedef enum { TURN_OVER, TURN_JOB_ENDED, TURN_HUNG_UP } TurnEnd;

static TurnEnd wait_until(const Job *job, int64_t deadline_ns)
{
    struct pollfd watched[] = {{job->pidfd, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    const int64_t moment_ns = now_ns(), left_ns = MAX(deadline_ns - moment_ns, 0);
    const struct timespec left = {left_ns / NS_PER_S, left_ns % NS_PER_S};
    ppoll(watched, 2, &left, NULL);
    if (watched[1].revents)
        return TURN_HUNG_UP;
    return watched[0].revents ? TURN_JOB_ENDED : TURN_OVER;
}

static bool is_too_large(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > MOST_OUTPUT_BYTES;
}

bool heat_job_floods(const Job *job)
{
    return is_too_large(job->strings[STDOUT_PATH]) || is_too_large(job->strings[STDERR_PATH]);
}

void heat_open_samples(Job *job)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s" TRACE_ENDING, job->strings[STDOUT_PATH]);
    job->samples = fopen(path, "we");
}

// Between turns, and at the end.
static void look_at(Job *job, const Request *request, TurnEnd end)
{
    Reading *reading = job->reading;
    if (request->trace_ns && !job->samples)
        heat_open_samples(job);
    if (end == TURN_OVER && job->samples)
        trace_sample(job->pid, job->samples);
    if (!request->watch)
        return;
    for (const Process *process = tree_list(job->pid); process->pid; process++) {
        if (end == TURN_OVER) {
            reading->escaped |= process->group != job->pid;
            reading->threads = MAX(reading->threads, process->threads);
        }
        reading->left_behind |= end == TURN_JOB_ENDED && process->state != 'Z';
    }
    reading->flooded = heat_job_floods(job);
}

static bool take_turn(Job *job, const Request *request, bool has_company)
{
    Reading *reading = job->reading;
    int64_t began_ns = now_ns();
    if (job->turns++ == 0)
        began_ns = heat_start_job(job);
    else
        kill(-job->pid, SIGCONT);
    if (job->done)
        return true;

    if (has_company && !job->tripwire.armed)
        job->tripwire = tripwire_arm(job->pid);

    int64_t length_ns = request->timeout_ns - reading->wall_ns;
    if (has_company)
        length_ns = MIN(length_ns, job->slice_ns);
    if (request->watch)
        length_ns = MIN(length_ns, MIN(FIRST_LOOK_NS + reading->wall_ns / 8, LONGEST_LOOK_NS));
    if (request->trace_ns)
        length_ns = MIN(length_ns, request->trace_ns);
    const TurnEnd end = wait_until(job, began_ns + length_ns);
    if (end == TURN_OVER && has_company)
        kill(-job->pid, SIGSTOP);
    look_at(job, request, end);
    reading->wall_ns += now_ns() - began_ns;

    reading->timed_out = end == TURN_OVER && reading->wall_ns >= request->timeout_ns;
    if (end == TURN_JOB_ENDED || reading->timed_out || reading->flooded)
        finish(job, request->count == 1 && !request->pauses.total_ns);
    counters_collect(reading->counters);
    return end != TURN_HUNG_UP;
}

bool heat_run(Job *jobs, const Request *request)
{
    for (uint32_t running = request->count; running > 0;)
        for (uint32_t i = 0; i < request->count; i++) {
            if (jobs[i].done)
                continue;
            const Pauses pauses = request->pauses;
            const int64_t had_ns = jobs[i].reading->wall_ns;
            const bool will_pause = had_ns * (1 + pauses.per_turn) < pauses.total_ns;
            if (!take_turn(&jobs[i], request, running > 1 || will_pause))
                return false;
            if (will_pause && !jobs[i].done)
                wait_until(&jobs[i],
                           now_ns() + pauses.per_turn * (jobs[i].reading->wall_ns - had_ns));
            running -= jobs[i].done;
        }
    return true;
}
