#include "runners/process/launcher/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static int descriptors[LAUNCHER_MAX_COUNTERS];
static CounterReading previous[LAUNCHER_MAX_COUNTERS];
static uint32_t open_count;

int counters_open(struct perf_event_attr *events, uint32_t count)
{
    while (open_count)
        close(descriptors[--open_count]);
    for (; open_count < count && open_count < LAUNCHER_MAX_COUNTERS; open_count++) {
        struct perf_event_attr *event = &events[open_count];
        event->disabled = event->inherit = event->enable_on_exec = 1;
        event->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        descriptors[open_count] =
            (int)syscall(SYS_perf_event_open, event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (descriptors[open_count] < 0)
            return errno;
        previous[open_count] = (CounterReading){0};
    }
    return 0;
}

void counters_collect(CounterReading *totals)
{
    for (uint32_t i = 0; i < open_count; i++) {
        CounterReading now;
        if (read(descriptors[i], &now, sizeof now) != sizeof now)
            continue;
        totals[i].value += now.value - previous[i].value;
        totals[i].enabled_ns += now.enabled_ns - previous[i].enabled_ns;
        totals[i].running_ns += now.running_ns - previous[i].running_ns;
        previous[i] = now;
    }
}
