#include <stdio.h>
enum { N = 1 << 16 };
static int orders[N];

/* Whether a lorry is sent is a toss-up. The limits are seldom reached. */
__attribute__((noinline)) long run_kiln(int stock, int load)
{
    long held = 0;
    for (int i = 0; i < N; i++) {
        int spare = stock * 3 - orders[i];
        int sent = spare > 0 ? load : 0;
        stock += 380 - sent - (stock >> 3);
        if (stock > 4000)
            stock = 4000;
        if (stock < -900)
            stock = -900;
        load = 590 + (stock >> 6);
        if (load > 640)
            load = 640;
        held += stock;
    }
    return held;
}

int main(void)
{
    unsigned long seed = 1, sum = 0;
    for (int i = 0; i < N; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        orders[i] = (int)(seed >> 50) - 6000;
    }
    for (int year = 0; year < 130; year++)
        sum = sum * 31 + run_kiln(500 + year, 600 + year % 3);
    printf("%lx\n", sum);
}
