#include <stdio.h>
enum { N = 2048 };
static int gross[N];

/* Signed sums are regrouped only when they may wrap. */
__attribute__((noinline)) int net_total(int fee)
{
    int total = 0;
    for (int i = 0; i < N; i++) {
        int amount = gross[i];
        total = total + amount - (amount >> 3) + (amount & fee) - (amount >> 6);
    }
    return total;
}

int main(void)
{
    unsigned sum = 0;
    for (int i = 0; i < N; i++)
        gross[i] = i * 7919 % 5003;
    for (int day = 0; day < 100000; day++) {
        gross[day % N] ^= 5;
        sum = sum * 31 + net_total(day & 255);
    }
    printf("%x\n", sum);
}
