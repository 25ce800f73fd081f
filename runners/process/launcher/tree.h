// The launcher's descendants, as /proc shows them. It is their subreaper, so none gets away.
#pragma once

#include "runners/process/launcher/protocol.h"

#include <sys/types.h>

// Raises `threads`, and sets `escaped` if any descendant is outside `group`.
void tree_watch(pid_t group, Reading *reading);
// Whether any is still alive.
bool tree_has_survivor(pid_t group);
// Returns how many threads of the descendants are running or ready to.
unsigned tree_runnable_threads(pid_t group, pid_t *threads, unsigned most);
// How long a process's first thread ran, and waited for a CPU; it may be a zombie.
typedef struct {
    int64_t running_ns, delay_ns;
} Scheduled;

Scheduled tree_scheduled(pid_t pid);
// Kills and reaps them all.
void tree_kill_all(void);
