// The tool's end of the launcher, the small process that starts every measured run.
// Closing it, or the death of the tool, ends whatever it has started.
#pragma once

#include "runners/process/limits.h"

#include <glib.h>
#include <linux/perf_event.h>

typedef struct Launcher Launcher;

typedef struct {
    const char *folder, *stdout_path, *stderr_path;
    const char *const *argv; // argv[0] is a path
    gint64 slice_ns;
    const char *const *settings; // NAME=VALUE, over the tool's own; may be NULL
    const Needs *needs;          // of the cell that it stands in for; may be NULL
} Launch;

typedef struct {
    const Launch *launches; // more than one run in lockstep
    guint count;
    double timeout_seconds;
    gboolean watch;
    void (*tick)(void *data); // called a few times a second meanwhile; may be NULL
    void *tick_data;
    gint64 trace_ns; // see Request
    Pauses pauses;
} Heat;

// `setup` runs in the new process before its exec; every run inherits the binding that it makes.
Launcher *launcher_new(GSpawnChildSetupFunc setup, gpointer setup_data, GError **error);
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)

// What LD_PRELOAD names to give a run the clock of preload/clock.c. NULL after an error.
const char *launcher_clock_path(GError **error);

GPid launcher_pid(const Launcher *launcher);
// The events that later runs count, in this order.
gboolean launcher_set_counters(Launcher *launcher, const struct perf_event_attr *events,
                               guint count, GError **error);
// Fills one reading for each launch.
gboolean launcher_run(Launcher *launcher, const Heat *heat, Reading *readings, GError **error);
// `request` is one of REQUEST_SERVER_*, and `launch` is for the start.
gboolean launcher_ask_server(Launcher *launcher, Request request, const Launch *launch,
                             Reading *reading, GError **error);
// How a run ended, as wait_status_describe has it, or the limit that it passed; NULL for success.
char *reading_ending(const Reading *reading);
// Ends it from within a tick, so that the run under way fails.
void launcher_hang_up(Launcher *launcher);
