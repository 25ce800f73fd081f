#include "lattice.h"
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
    int quotes = argc > 1 ? atoi(argv[1]) : 100;
    enum { N = 1000 };
    static double value[N + 1];
    double total = 0;
    for (int q = 0; q < quotes; q++) {
        double strike = 400 + rnd() % 100;
        for (int k = 0; k <= N; k++)
            value[k] = 1 + (k > strike ? k - strike : 0);
        for (int n = N; n > 0; n--)
            step_back(value, n, 0.51, 0.49, 0.9999);
        total += value[0];
    }
    printf("%.6g\n", total);
}
