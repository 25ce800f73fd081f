#include "runners/perf/open.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int event_open(struct perf_event_attr *attr, GPid pid, int cpu)
{
    attr->size = sizeof *attr;
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}
