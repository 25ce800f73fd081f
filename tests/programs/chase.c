/* Follows STEPS pointers round a random cycle through KB kilobytes. */
#include <stdio.h>
#include <stdlib.h>

volatile long kilobytes = KB, steps = STEPS;

struct line {
    size_t next;
    char padding[56];
};

int main(void)
{
    const size_t count = kilobytes * 1024 / sizeof(struct line);
    struct line *lines = malloc(count * sizeof *lines);
    unsigned long seed = 1;
    for (size_t i = 0; i < count; i++)
        lines[i].next = i;
    for (size_t i = count - 1; i > 0; i--) {
        seed = seed * 6364136223846793005UL + 1;
        const size_t other = (seed >> 33) % i, next = lines[i].next;
        lines[i].next = lines[other].next;
        lines[other].next = next;
    }
    size_t at = 0;
    for (long left = steps; left > 0; left--)
        at = lines[at].next;
    printf("%d\n", at < count);
    return 0;
}
