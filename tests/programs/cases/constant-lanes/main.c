#include <stdio.h>
void mix_frames(float *out, const float *in, int frames, float front, float centre, float rear);
enum { N = 256 };
static float dry[8 * N], wet[8 * N];

int main(int argc, char **argv)
{
    double sum = 0;
    for (int i = 0; i < 8 * N; i++)
        dry[i] = 1 + i % 37;
    for (int block = 0; block < 140000; block++) {
        mix_frames(wet, dry, N - argc, 0.25f + block % 3, 1, 0.75f);
        mix_frames(wet + 8, dry, block % 2, 0.5f, 1, 0.75f);
        sum += wet[block % (8 * N)];
    }
    printf("%.1f\n", sum);
}
