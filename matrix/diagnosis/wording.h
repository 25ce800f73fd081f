// A diagnosis in words. Each text is the caller's to free.
#pragma once

#include "matrix/diagnosis/diagnosis.h"

// How names, flags and instructions are set. NULL leaves them plain.
typedef struct {
    const char *(*quote)(void *data, const char *text);
    void *data;
} Quoting;

// The cause and what follows from it, or why none was found.
char *diagnosis_word(const Diagnosis *diagnosis, const Quoting *quoting);
// A few words for a title; the first is NULL when neither a cause nor a function stands out.
char *diagnosis_word_briefly(const Diagnosis *diagnosis, const Quoting *quoting);
char *cause_word_briefly(const Cause *cause, const Quoting *quoting);
// Why it is no compiler bug, and what to do; NULL when it may be one.
char *diagnosis_word_attribution(const Diagnosis *diagnosis, const Quoting *quoting);
// What stands before that in a report.
const char *diagnosis_attribution_label(const Diagnosis *diagnosis);
