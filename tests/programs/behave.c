/* Does a little work, and then misbehaves as its -D flags say. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef SPINS
#define SPINS 2000000
#endif
#ifndef ANSWER
#define ANSWER "42"
#endif

volatile long spins = SPINS;
#ifdef UNLUCKY_AT
volatile unsigned long unlucky_at __attribute__((section(".data"))) = UNLUCKY_AT;
#endif

__attribute__((noinline)) static void *spin(void *unused)
{
#ifdef CHAINED
    /* Waiting for multiplies takes as long whatever the core's other thread does. */
    unsigned long product = 3;
    for (long left = spins; left > 0; left--)
        product *= product + 2;
    return (char *)unused + product;
#else
    for (volatile long left = spins; left > 0; left--)
        continue;
    return unused;
#endif
}

/* Page faults are a cost that can be counted exactly. */
__attribute__((unused)) static void touch(long pages)
{
    char *memory =
        mmap(NULL, pages * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * 4096, MADV_NOHUGEPAGE);
    for (long page = 0; page < pages; page++)
        memory[page * 4096] = 1;
}

int main(int argc, char **argv)
{
#ifdef LOCK
    if (open(argv[1], O_CREAT | O_EXCL, 0666) < 0)
        return 9;
#endif
#ifdef FORK
    if (fork() == 0) {
#ifdef ESCAPE
        setsid();
#endif
        spin(NULL);
        _exit(0);
    }
    wait(NULL);
#elif defined THREADS
    pthread_t helper;
    pthread_create(&helper, NULL, spin, NULL);
    if (THREADS == 1)
        pthread_join(helper, NULL);
    spin(NULL);
    if (THREADS == 2)
        pthread_join(helper, NULL);
#else
    spin(NULL);
#endif
#ifdef LOCK
    unlink(argv[1]);
#endif
#ifdef PAGES
    touch(PAGES);
#endif
#ifdef UNLUCKY_AT
    /* A cost that is there at one alignment of the code, and at no other. */
    touch((unsigned long)spin / 16 % 4 == unlucky_at ? 150 : 1);
#endif
#ifdef SLEEP_US
    usleep(SLEEP_US);
#endif
#ifdef CRASH
    fputs("about to crash\n", stderr);
    raise(SIGSEGV);
#endif
#ifdef CLOCK
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%ld\n", now.tv_nsec);
#endif
    printf("%s %d\n%s\n", argv[0], argc, ANSWER);
#ifdef ABRUPT
    fflush(stdout);
    _exit(0);
#endif
    return 0;
}
