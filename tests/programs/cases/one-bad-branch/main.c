#include <stdio.h>
enum { N = 1 << 16 };
static int demand[N];

/* Only the comparison with the stock is a toss-up. The limits are seldom reached. */
__attribute__((noinline)) long run_depot(int stock, int price)
{
    long takings = 0;
    for (int i = 0; i < N; i++) {
        int wanted = demand[i];
        if (wanted > 4000)
            wanted = 4000;
        if (wanted < stock)
            stock -= wanted >> 2;
        else
            stock += price >> 2;
        if (stock > 9000)
            stock = 9000;
        price += (2048 - stock) >> 8;
        if (price < 900)
            price = 900;
        if (price > 90000)
            price = 90000;
        takings += stock ^ price;
    }
    return takings;
}

int main(void)
{
    unsigned long seed = 1, sum = 0;
    for (int i = 0; i < N; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        demand[i] = (seed >> 33) % 4004;
    }
    for (int year = 0; year < 220; year++)
        sum = sum * 31 + run_depot(1000 + year, 1200);
    printf("%lx\n", sum);
}
