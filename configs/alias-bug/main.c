/* usage: prog ROUNDS   train: 100000   ref: 20000000 */
#include <stdio.h>
#include <stdlib.h>
void swap_words(void *a, void *b);
__attribute__((noinline)) double rotate(double *v, int i, int j, int k)
{
    v[k] += 1.0;
    swap_words(v + i, v + j);
    return v[k];
}
int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    double v[8] = {1, 20, 300, 4000, 5, 60, 700, 8000};
    unsigned long sum = 0;
    for (unsigned r = 0, n = atoi(argv[1]); r < n; r++)
        sum = sum * 31 + (long)rotate(v, r & 7, r >> 3 & 7, r >> 6 & 7);
    printf("%016lx\n", sum);
}
