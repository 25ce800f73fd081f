// Runs jobs to their end on the launcher's own CPUs. One job simply runs. Several run in lockstep:
// each gets a turn while the others are stopped, so all meet the same clock and the same
// neighbours.
#pragma once

#include <linux/perf_event.h>
#include <stdio.h>

#include "runners/process/launcher/protocol.h"
#include "runners/process/launcher/tripwire.h"

#include <sys/time.h>
#include <sys/types.h>

typedef struct {
    char **strings;     // as JobHeader describes, with NULL after argv
    char **environment; // within `strings`
    int64_t slice_ns;
    uint64_t file_bytes;
    Reading *reading;
    volatile pid_t *shown_pid; // its place in JobPids
    pid_t pid;                 // also its process group; 0 until it starts
    int pidfd;
    int64_t turns;
    Tripwire tripwire;
    FILE *samples; // when traced
    bool done;
} Job;

// Once, before the first heat.
void heat_prepare(void);
// The events that jobs count, in place of those so far. Returns an errno, or 0.
int counters_open(struct perf_event_attr *events, uint32_t count);
// False when the tool hung up meanwhile.
bool heat_run(Job *jobs, const Request *request);

// The parts that a server shares. The first returns when the job began.
int64_t heat_start_job(Job *job);
bool heat_job_floods(const Job *job);
void heat_open_samples(Job *job);
// Adds what was counted since the last call.
void counters_collect(CounterReading *totals);

static inline int64_t timeval_ns(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_usec * 1000;
}
