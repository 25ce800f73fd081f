// Ctrl-C and its kin, turned into an error at the next wait so that everything unwinds in order.
#pragma once

#include <glib.h>
#include <poll.h>

void interrupt_catch_signals(void);
// The signal that arrived, or 0.
int interrupt_signal(void);
// poll(2), which fails with ERROR_INTERRUPTED once a signal has arrived.
gboolean interrupt_poll(struct pollfd *watched, guint count, int timeout_ms, GError **error);
