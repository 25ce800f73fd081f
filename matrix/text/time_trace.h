// Clang's and LLD's -ftime-trace: nested events, each with its start and length.
#pragma once

#include "matrix/text/figures.h"

// Adds each kind of event's own seconds, less those of the events inside it, to the Figures.
void time_trace_add(GArray *figures, const char *json);
