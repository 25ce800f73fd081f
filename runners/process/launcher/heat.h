// Runs jobs to their end on the launcher's own CPUs. One job simply runs. Several run in lockstep:
// each gets a turn while the others are stopped, so all meet the same clock and the same
// neighbours.
#pragma once

#include <stdio.h>

#include "runners/process/launcher/protocol.h"

#include <sys/types.h>

typedef struct {
    char **strings; // as JobHeader describes, ended by NULL
    int64_t slice_ns;
    Reading *reading;
    pid_t pid; // also its process group; 0 until it starts
    int pidfd;
    int64_t turns;
    int tripwire[2];
    FILE *samples; // when traced
    bool armed, done;
} Job;

// Once, before the first heat.
void heat_prepare(void);
// False when the tool hung up meanwhile.
bool heat_run(Job *jobs, const Request *request);
