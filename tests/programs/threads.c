/* Two threads share ITEMS pieces of work. Of each piece's 100 steps, HELD are done under one lock:
   with more, the work is the same and only the waiting grows. */
#include <pthread.h>
#include <stdio.h>

#ifndef ITEMS
#define ITEMS 1000
#endif
#ifndef HELD
#define HELD 1
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int taken;

static void take_steps(int steps)
{
    unsigned keys[256] = {0}, state = 1;
    for (int i = 0; i < 600 * steps; i++) {
        state = state * 1664525 + 1013904223;
        keys[state >> 24] += keys[state >> 16 & 255] ^ state;
    }
    __asm__ volatile("" : : "r"(keys) : "memory");
}

static void *work(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&lock);
        const int item = taken++;
        take_steps(HELD);
        pthread_mutex_unlock(&lock);
        if (item >= ITEMS)
            return unused;
        take_steps(100 - HELD);
    }
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    pthread_join(other, NULL);
    puts("done");
    return 0;
}
