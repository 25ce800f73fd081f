#include "audit.h"
#include <stdio.h>
#include <stdlib.h>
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
    int days = argc > 1 ? atoi(argv[1]) : 1000;
    enum { N = 1000 };
    static struct record book[N];
    static uint8_t marks[4 * N];
    for (int i = 0; i < N; i++)
        book[i] =
            (struct record){i % 250 ? -5 : 9, 7, i == 400 ? 1 : 3, 0, 0, i == 77 ? "late" : NULL};
    struct tally t = {0};
    uint64_t sum = 0;
    for (int d = 0; d < days; d++) {
        for (int k = 0; k < 8; k++)
            book[rnd() % N].grade++;
        audit(book, N, &t, marks);
        sum = sum * 3 + t.refunds + t.home + t.unnoted + marks[rnd() % (4 * N)];
    }
    printf("%llx\n", (unsigned long long)sum);
}
