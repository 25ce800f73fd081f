#include <stdint.h>
#define SHARDS 48
struct shard {
    uint64_t hits, pad[7];
};
struct meter {
    struct shard shard[SHARDS];
    uint32_t polls;
};
uint64_t meter_poll(struct meter *m, int want_total);
