#include <stdio.h>
struct tank {
    double level, heat, salt, inflow, warming, dosing, size;
};
static struct tank tanks[8];

/* Only the second loop can be vectorised across tanks. */
__attribute__((noinline)) void tick(struct tank *t, int n, double step)
{
    for (int i = 0; i < n; i++) {
        const struct tank *next = &t[i + 1 < n ? i + 1 : 0];
        t[i].inflow = (next->level - t[i].level) / t[i].size;
        t[i].dosing = (next->salt - t[i].heat) / t[i].size;
        t[i].warming = (next->heat - t[i].salt) / (t[i].size + t[i].level);
    }
    for (int i = 0; i < n; i++) {
        t[i].level += step * t[i].inflow;
        t[i].heat += step * t[i].warming;
        t[i].salt += step * t[i].dosing;
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 8; i++)
        tanks[i] = (struct tank){1 + i, 20 - i, 3 + i % 3, 0, 0, 0, 5 + i};
    for (int i = 0; i < 2000000; i++)
        tick(tanks, 3 + argc, 1e-6);
    printf("%.6f\n", tanks[0].level + tanks[3].heat + tanks[5].salt);
}
