#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
enum { TAGS = 64 };
static char tags[TAGS][24], page[TAGS * 24];

__attribute__((noinline)) unsigned spell(char *word, unsigned id)
{
    for (int i = 0; i < 6; i++, id = id * 5 + 1)
        word[i] = 'a' + (id >> 4) % 16;
    return id;
}

__attribute__((noinline)) size_t join_tags(char *out, unsigned id)
{
    char *end = out;
    for (int i = 0; i < TAGS; i++) {
        id = spell(tags[(i + 8) % TAGS], id);
        strcpy(end, tags[i]);
        end += strlen(end);
    }
    return end - out;
}

int main(void)
{
    size_t sum = 0;
    for (int i = 0; i < TAGS; i++)
        memset(tags[i], '-', 12 + i % 4);
    for (unsigned n = 0; n < 65000; n++)
        sum = sum * 31 + join_tags(page, n) + page[n % 512];
    printf("%zx\n", sum);
}
