// The listings, samples and remarks of one loss as text, so that its diagnosis can be tried again
// without a compiler or a clock. `make bench ONLY=record-cases` writes tests/data/recordings.
//
// The first line has the judged ratio, and whether PGO trains on the measured run. Then each "[SIDE
// TABLE]" is followed by the names of its columns and by its rows, with tabs between the values. An
// empty value repeats the one above it, and "-" is none.
#pragma once

#include "tests/support/listings.h"

#include <jansson.h>

char *recording_text(const Assessment *assessment, const Comparison *loss);
MadePair recording_replay(const char *text);

typedef enum { ANSWER_RIGHT, ANSWER_MISSING, ANSWER_WRONG } AnswerScore;

// Scores a root cause against a program's answer.json. `kind` and `function` are "" for none.
AnswerScore answer_score(const json_t *answer, const char *kind, const char *function);
