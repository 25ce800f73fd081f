// Each record described field by field, so that one piece of code copies, writes and reads all.
// Names and meanings here are the stored format: see docs/results.md before changing one.
#pragma once

#include "matrix/results/records.h"

// In the order in which they must be loaded.
typedef enum {
    TABLE_RUNS,
    TABLE_LEVELS,
    TABLE_CELLS,
    TABLE_CONDITIONS,
    TABLE_EVENTS,
    TABLE_WORKLOADS,
    TABLE_DEFINITIONS,
    TABLE_METRICS,
    TABLE_NODE_CONDITIONS,
    TABLE_NODE_EVENTS,
    TABLE_OUTCOMES,
    TABLE_RECIPES,
    TABLE_TRIALS,
    TABLE_FAILED_RUNS,
    TABLE_COUNTS,
    TABLE_PROFILES,
    TABLE_SAMPLINGS,
    TABLE_CALLS,
    TABLE_SHIFTS,
    TABLE_EARLIER,
    TABLE_INSTRUCTIONS,
    TABLE_REMARKS,
    TABLE_FIGURES,
    TABLE_SEARCHES,
    TABLE_SEARCH_STEPS,
    TABLE_CULPRITS,
    TABLE_REDUCTIONS,
    TABLE_COUNT,
} TableId;

// How many of the keys `run`, `workload` and `cell` a row has.
typedef enum { SCOPE_RUN = 1, SCOPE_WORKLOAD, SCOPE_CELL } Scope;
typedef enum {
    FIELD_INT,
    FIELD_INT64,
    FIELD_DOUBLE,
    FIELD_TEXT,
    FIELD_NAMED,
    FIELD_WORDS, // a GStrv of any bytes, stored as a blob with a NUL after each word
} FieldType;

typedef struct {
    const char *name;
    FieldType type;
    gsize offset;
    const char *const *names; // FIELD_NAMED: an enum that is stored by name
    gboolean is_needed;       // text or words without which a row makes no sense
    gboolean quotes_output;   // the values of unlisted variables are masked before it is stored
} Field;

typedef struct {
    const char *name;
    Scope scope;
    gboolean single; // one row for each key, which a later one replaces
    gsize record_size;
    const Field *fields; // ends with a NULL name
} Table;

extern const Table tables[TABLE_COUNT];
