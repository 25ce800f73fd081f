#include <stdint.h>
struct record {
    int32_t delta;
    uint8_t kind, zone, flags, grade;
    const char *note;
};
struct tally {
    uint32_t refunds, plain, home, unnoted, clean;
};
void audit(const struct record *r, int n, struct tally *t, uint8_t *marks);
