// Which part of a newer Clang makes a loss, by giving it the IR of the older.
#pragma once

#include "runners/search/part.h"

typedef enum { STAGE_UNKNOWN, STAGE_FRONT_END, STAGE_OPTIMISER, STAGE_BACK_END } Stage;

typedef struct {
    Stage stage;
    const char *pass; // of the optimiser, interned; or NULL
    Side side;        // whose pass it is: the base's does work that the slow cell lacks
    const char *fact; // a flag of the IR without which the back end does well; or NULL
} Fault;

// `parts` are the slow cell's. The stage is unknown where the two compilers cannot be so compared,
// and unless it has held on fresh rounds.
Fault handover_find_fault(Parts *parts);
