#include <stdio.h>
struct purse {
    long coin[7];
};

static struct purse trade(struct purse p, long rate)
{
    struct purse q;
    q.coin[0] = (p.coin[1] * rate + (p.coin[2] >> 1) + (p.coin[6] & 9)) % 1021;
    q.coin[1] = (p.coin[2] ^ p.coin[3] >> 2) + (p.coin[5] | 7) - (p.coin[0] >> 4);
    q.coin[2] = (p.coin[3] * 5 + p.coin[4] + (p.coin[1] ^ rate)) & 0xffff;
    q.coin[3] = p.coin[4] - (p.coin[5] >> 3) + (rate & 6) + (p.coin[2] & 31);
    q.coin[4] = ((p.coin[5] * 9 ^ p.coin[0]) + (p.coin[3] >> 5)) & 0xfff;
    q.coin[5] = (p.coin[6] | 3) - (p.coin[1] & 63) + (p.coin[4] >> 2);
    q.coin[6] = ((p.coin[0] + rate) * 3 ^ (p.coin[2] >> 6)) & 0x3ff;
    return q;
}

/* trade() has one caller, until this function is cloned for each size of lot. */
__attribute__((noinline)) static long haggle(long day, int lot)
{
    struct purse p = {{day, 2 * day, 3, 4, 5, day & 15, day / lot}};
    for (long rate = 0; rate < 100; rate++)
        p = trade(p, rate);
    return p.coin[0] / lot + p.coin[3] % lot;
}

int main(void)
{
    unsigned long sum = 0;
    for (long day = 0; day < 20000; day++)
        sum = sum * 31 + haggle(day, 4) + haggle(day, 8) + haggle(day, 32);
    printf("%lx\n", sum);
}
