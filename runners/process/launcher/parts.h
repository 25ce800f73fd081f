// What the launcher's files offer one another.
#pragma once

#include "runners/process/launcher/protocol.h"
#include "runners/process/launcher/tripwire.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/time.h>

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

// Starts a server. Takes the job's strings.
void service_start(Job job);
// Carries out any other request about the server, and returns its reading as it then stands.
const Reading *service_answer(const Request *request);
// Returns when a request is there, and takes samples until then if they were asked for.
void service_wait(void);

// Writes the records of sample.h for each of the job's threads that is on a CPU.
void trace_sample(pid_t job, FILE *out);

typedef struct {
    pid_t pid, parent, group;
    int threads;
    char state;
} Process;

// The launcher's descendants from `eldest` on, up to one whose pid is 0; valid until the next call.
// Those of a job are younger than it is, and one whose pid wrapped round is merely missed.
const Process *tree_list(pid_t eldest);
// Returns how many threads of the descendants are running or ready to.
unsigned tree_runnable_threads(pid_t group, pid_t *threads, unsigned most);
// How long a process's first thread ran, and waited for a CPU; it may be a zombie.
typedef struct {
    int64_t running_ns, delay_ns;
} Scheduled;

Scheduled tree_scheduled(pid_t pid);

typedef struct {
    int64_t user_ns, system_ns, page_faults;
    int threads; // the most in one process
} Usage;

// Adds what a process has used, with the children that it has waited for.
void tree_add_usage(pid_t pid, Usage *usage);
// Kills and reaps them all.
void tree_kill_all(void);
