// Ctrl-C, its kin and the end of the time limit, turned into an error at the next wait so that
// everything unwinds in order. Where no such wait comes within seconds, because the tool computes
// or is blocked, a timer ends the process. Nothing is lost by that: all that it writes survives a
// kill.
#pragma once

#include <glib.h>
#include <poll.h>

// `end_process` is called from a signal handler, with the signal or with 0 for the time limit.
void interrupt_set_last_resort(void (*end_process)(int signal_number));
// Has the last resort wait this much longer from now on, for work that must not be cut short.
void interrupt_set_patience(guint seconds);
void interrupt_catch_signals(void);
// The signal that arrived, or 0.
int interrupt_signal(void);
// The user's time limit ends this long from now; INFINITY lifts it.
void interrupt_limit_time(double seconds);
// Has waits fail this long from now, for a part of the work that gets a share of that time.
void interrupt_after(double seconds);
// Until then; INFINITY without a limit.
double interrupt_seconds_left(void);
// poll(2), which fails with ERROR_INTERRUPTED once a signal has arrived, and with
// ERROR_OUT_OF_TIME once the time is up.
gboolean interrupt_poll(struct pollfd *watched, guint count, int timeout_ms, GError **error);
