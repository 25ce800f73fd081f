// The launcher's descendants, as /proc shows them. It is their subreaper, so none gets away.
#pragma once

#include "runners/process/launcher/protocol.h"

#include <sys/types.h>

typedef struct {
    pid_t pid, parent, group;
    int threads;
    char state;
} Process;

// The descendants from `eldest` on, up to one whose pid is 0; valid until the next call. Those of a
// job are younger than it is, and one whose pid wrapped round is merely missed.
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
