// The experiment file that `init` writes.
#pragma once

typedef struct {
    const char *gap;  // the key that the user must fill in first, or NULL
    const char *next; // a sentence on what is left to do about `run`
} DraftAdvice;

char *draft_experiment(DraftAdvice *advice);
