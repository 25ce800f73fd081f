/* Times N units of work by the clock that NOW reads, and prints its best of BEST tries. It does
   BEFORE first, and DURING in the timed part. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#ifndef NOW
#define NOW clock_gettime(CLOCK_MONOTONIC, &exact)
#endif
#ifndef BEST
#define BEST 1
#endif
#ifndef BEFORE
#define BEFORE
#endif
#ifndef DURING
#define DURING
#endif

static double now_ms(void)
{
    struct timespec exact = {0};
    struct timeval rough = {0};
    NOW;
    return (exact.tv_sec + rough.tv_sec) * 1e3 + exact.tv_nsec / 1e6 + rough.tv_usec / 1e3;
}

int main(void)
{
    double best = 1e9;
    BEFORE;
    for (int try = 0; try < BEST; try++) {
        const double began = now_ms();
        for (const clock_t end = clock() + N * 8000 / BEST; clock() < end;)
            continue;
        DURING;
        const double took = now_ms() - began;
        best = took < best ? took : best;
    }
    printf("took %.4f ms\n", best);
}
