// A library that is preloaded into a program that times itself, so that it can run in lockstep.
// Its wall clocks advance only while the program is on a CPU. Taking out just the time stopped
// would leave in what other programs take of each turn, which is most of the noise.
#include "runners/process/launcher/protocol.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_S = 1000000000 };
// CPU time costs a system call. So it is read only this often, and between those readings the
// real clock serves: no stop is so short.
enum { CPU_READING_NS = 30000 };
// Under CLOCK_SHOWS_WAITS, time off the CPU counts this many times where the program has waited.
enum { WAIT_FACTOR = 200 };
enum {
    WALL_CLOCKS = 1 << CLOCK_REALTIME | 1 << CLOCK_REALTIME_COARSE | 1 << CLOCK_MONOTONIC |
                  1 << CLOCK_MONOTONIC_COARSE | 1 << CLOCK_MONOTONIC_RAW | 1 << CLOCK_BOOTTIME |
                  1 << CLOCK_TAI
};

static int (*real_gettime)(clockid_t, struct timespec *); // NULL until start() has run
static int64_t offsets_ns[CLOCK_TAI + 1];                 // of each clock from CLOCK_MONOTONIC
static bool shows_waits;

static int64_t read_ns(clockid_t clock)
{
    struct timespec now = {0};
    real_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

__attribute__((constructor)) static void start(void)
{
    shows_waits = getenv(CLOCK_SHOWS_WAITS) != NULL;
    real_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++)
        offsets_ns[clock] = read_ns(clock) - read_ns(CLOCK_MONOTONIC);
}

// Whether this thread has slept or blocked since the last call.
static bool has_waited(void)
{
    static __thread long waits;
    const long before = waits;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    waits = usage.ru_nvcsw;
    return waits != before;
}

// CLOCK_MONOTONIC, less the program's time off the CPU. A step is never shorter than the work in
// it, so a program that reports its best iteration finds no false best.
static int64_t own_ns(void)
{
    static __thread int64_t last_ns, hidden_ns, cpu_ns, cpu_read_ns;
    const int64_t now_ns = read_ns(CLOCK_MONOTONIC);
    if (now_ns - cpu_read_ns > CPU_READING_NS) {
        const int64_t used_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns;
        // There is no last reading at first, and CPU time starts again after a fork.
        const int64_t away_ns = last_ns && used_ns >= 0 ? MAX(now_ns - last_ns - used_ns, 0) : 0;
        hidden_ns += shows_waits && has_waited() ? (1 - WAIT_FACTOR) * away_ns : away_ns;
        cpu_ns += used_ns;
        cpu_read_ns = now_ns;
    }
    last_ns = now_ns;
    return now_ns - hidden_ns;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
int clock_gettime(clockid_t clock, struct timespec *now)
{
    // An allocator may ask while it starts, when dlsym() would call it back.
    if (!real_gettime)
        return (int)syscall(SYS_clock_gettime, clock, now);
    if (clock < 0 || clock > CLOCK_TAI || !(WALL_CLOCKS >> clock & 1))
        return real_gettime(clock, now);
    const int64_t ns = own_ns() + offsets_ns[clock];
    *now = (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
    return 0;
}

int timespec_get(struct timespec *now, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

int gettimeofday(struct timeval *now, void *zone)
{
    struct timeval *volatile wanted = now; // it may be NULL, though libc declares that it is not
    struct timespec exact;
    if (wanted && clock_gettime(CLOCK_REALTIME, &exact) == 0)
        TIMESPEC_TO_TIMEVAL(wanted, &exact);
    return zone ? (int)syscall(SYS_gettimeofday, NULL, zone) : 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
