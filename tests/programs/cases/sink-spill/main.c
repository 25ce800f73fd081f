#include "stats.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint64_t seed = 88172645463325252ull;
static uint32_t rnd(void)
{
    seed ^= seed << 13;
    seed ^= seed >> 7;
    seed ^= seed << 17;
    return (uint32_t)(seed >> 24);
}
static struct meter meters[4];
int main(int argc, char **argv)
{
    long n = argc > 1 ? atol(argv[1]) : 1000000;
    uint64_t sum = 0;
    for (long i = 0; i < n; i++) {
        uint32_t r = rnd();
        meters[(i + 2) & 3].shard[r % SHARDS].hits += r >> 28;
        sum = sum * 5 + meter_poll(&meters[i & 3], (i & 1023) != 0);
    }
    printf("%llx %u\n", (unsigned long long)sum, meters[0].polls);
}
