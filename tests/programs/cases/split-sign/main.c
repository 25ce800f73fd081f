#include <stdio.h>
enum { N = 1 << 16 };
static unsigned char moves[N];
static unsigned visits[256];

/* The direction is a toss-up. The other tests are rare, and are branches in every build. */
__attribute__((noinline)) unsigned wander(unsigned place)
{
    unsigned stride = 3;
    for (int i = 0; i < N; i++) {
        unsigned move = moves[i];
        if (move == 255)
            visits[place & 255]++;
        if (i % 16 == 0)
            visits[stride & 255] += place;
        stride = (stride * 5 + (place >> 7)) & 1023;
        unsigned left = place - stride, right = place + move;
        place = move & 1 ? left : right;
    }
    return place;
}

int main(void)
{
    unsigned long seed = 1, sum = 0;
    for (int i = 0; i < N; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        moves[i] = seed >> 40;
    }
    for (unsigned walk = 0; walk < 240; walk++)
        sum = sum * 31 + wander(walk) + visits[walk];
    printf("%lx\n", sum);
}
