// The launcher's descendants, as /proc shows them. It is their subreaper, so none gets away.
#pragma once

#include "runners/process/launcher/protocol.h"

#include <sys/types.h>

// Raises `threads`, and sets `escaped` if any descendant is outside `group`.
void tree_watch(pid_t group, Reading *reading);
// How long a process's first thread waited for a CPU; it may be a zombie.
int64_t tree_run_delay_ns(pid_t pid);
// Kills and reaps them all.
void tree_kill_all(void);
