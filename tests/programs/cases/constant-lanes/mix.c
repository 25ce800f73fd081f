/* The eight channels are alike, until some of their gains are known. */
__attribute__((noinline)) void mix_frames(float *restrict out, const float *restrict in, int frames,
                                          float front, float centre, float rear)
{
    for (int i = 0; i < frames; i++, in += 8, out += 8) {
        out[0] = in[0] * front + out[0] * 0.5f;
        out[1] = in[1] * front + out[1] * 0.5f;
        out[2] = in[2] * front + out[2] * 0.5f;
        out[3] = in[3] * front + out[3] * 0.5f;
        out[4] = in[4] * centre + out[4] * 0.5f;
        out[5] = in[5] * rear + out[5] * 0.5f;
        out[6] = in[6] * centre + out[6] * 0.5f;
        out[7] = in[7] * rear + out[7] * 0.5f;
    }
}
