/* Sorts random arrays. Builds that differ in WORK or TAG have the same code at the same addresses,
   so their true ratio is that of their WORK. An argument overrides it. */
#include <stdio.h>
#include <stdlib.h>

#ifndef WORK
#define WORK 30
#endif
#ifndef TAG
#define TAG 1
#endif

enum { COUNT = 3000 };
volatile int work = WORK, tag = TAG;
static unsigned keys[COUNT];

static void sort(unsigned *first, unsigned *last)
{
    while (first < last) {
        const unsigned pivot = first[(last - first) / 2];
        unsigned *low = first, *high = last;
        while (low <= high) {
            while (*low < pivot)
                low++;
            while (*high > pivot)
                high--;
            if (low <= high) {
                const unsigned key = *low;
                *low++ = *high;
                *high-- = key;
            }
        }
        sort(first, high);
        first = low;
    }
}

int main(int argc, char **argv)
{
    unsigned seed = 1, sorted = 1;
    for (int round = argc > 1 ? atoi(argv[1]) : work; round > 0; round--) {
        for (int i = 0; i < COUNT; i++)
            keys[i] = seed = seed * 1664525 + 1013904223;
        sort(keys, keys + COUNT - 1);
        sorted &= keys[0] <= keys[COUNT / 2];
    }
    printf("sorted %u\n", sorted);
    return 0;
}
