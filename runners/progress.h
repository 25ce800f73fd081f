// How runners tell of their progress without printing.
#pragma once

#include <glib.h>

typedef struct {
    const char *workload; // NULL when it is about all of them
    const char *activity; // "building"; NULL when the workload has failed, as `state` says
    const char *state;    // "3 of 8"
    double seconds_left;  // in this activity; NAN when there is no telling yet
    gboolean at_most;     // `seconds_left` is a bound, not a guess
} ProgressEvent;

typedef struct {
    void (*update)(void *data, const ProgressEvent *event);
    void (*tick)(void *data);                   // time has passed
    void (*note)(void *data, const char *line); // worth keeping on the screen
    void *data;
} Progress;

// Counts items of like cost, and guesses the time left from those done since `began_us`.
void progress_count(const Progress *progress, const char *workload, const char *activity,
                    guint done, guint total, gint64 began_us);
void progress_note(const Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A note that a suite, which has room for few, shows before all others.
void progress_failure(const Progress *progress, const char *workload, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
