#include "grid.h"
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
int main(int argc, char **argv)
{
    int steps = argc > 1 ? atoi(argv[1]) : 100;
    uint64_t sum = 0;
    for (int s = 0; s < steps; s++) {
        for (int k = 0; k < 40000; k++) {
            uint32_t r = rnd();
            load[r % ROWS][(r >> 10) % COLS] = r >> 22;
        }
        accumulate(1 + s % 2);
        for (int r = s % 8; r < ROWS; r += 8)
            for (int c = 0; c < COLS; c++)
                sum = sum * 3 + heat[r][c];
    }
    printf("%llx\n", (unsigned long long)sum);
}
