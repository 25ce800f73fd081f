// The experiment file that `init` writes.
#pragma once

#include <glib.h>

typedef struct {
    const char *gap;     // the key that the user must fill in first, or NULL
    gboolean needs_work; // `run` starts the program without any
} DraftAdvice;

char *draft_experiment(DraftAdvice *advice);
