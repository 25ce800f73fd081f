/* Preloaded, it makes whatever a program times take SLOWER_PERCENT more CPU time: it spins that
   long before each reading of the clock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

static int (*next)(clockid_t, struct timespec *);

static double cpu_seconds(void)
{
    struct timespec now;
    next(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static double last, share;
    if (!next) {
        next = dlsym(RTLD_NEXT, "clock_gettime");
        share = atof(getenv("SLOWER_PERCENT")) / 100;
    }
    const double began = cpu_seconds(), end = began + share * (began - last);
    while ((last = cpu_seconds()) < end)
        continue;
    return next(clock, now);
}
