// Samples through ptrace, for where perf events are refused. It attaches to a thread only for the
// moment of reading its program counter, so forks, execs and signals go on as they would.
#pragma once

#include <stdio.h>
#include <sys/types.h>

// Writes "OFFSET PATH" for each of the job's threads that is on a CPU.
void trace_sample(pid_t job, FILE *out);
