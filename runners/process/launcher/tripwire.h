// A pipe that kills a process group when the process that holds it dies, even by SIGKILL: whichever
// end closes first, the kernel signals the owner of the other. So no stopped run is left behind,
// and no make goes on writing into a folder that the next run has begun anew.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

typedef struct {
    bool armed;
    int ends[2];
} Tripwire;

static inline Tripwire tripwire_arm(pid_t group)
{
    Tripwire wire;
    wire.armed = pipe2(wire.ends, O_CLOEXEC) == 0;
    for (int end = 0; end < 2 && wire.armed; end++) {
        fcntl(wire.ends[end], F_SETOWN, -group);
        fcntl(wire.ends[end], F_SETSIG, SIGKILL);
        fcntl(wire.ends[end], F_SETFL, O_ASYNC);
    }
    return wire;
}

// This too kills the group.
static inline void tripwire_close(const Tripwire *wire)
{
    for (int end = 0; end < 2 && wire->armed; end++)
        close(wire->ends[end]);
}
