// How the builds of two cells differ, and whether that alone is the explanation.
#pragma once

#include "matrix/diagnosis/cause.h"
#include "matrix/families.h"
#include "matrix/results/results.h"

FamilyId cell_family(const CellResults *cell);
gboolean builds_share_family(const CellResults *a, const CellResults *b);
// A flag of `own` that `other` lacks and that matches one of the globs, or NULL.
const char *builds_find_flag(const CellResults *own, const CellResults *other, const char *globs);
// Whether each flag that only one of them has matches one of the globs.
gboolean builds_differ_only_in(const CellResults *a, const CellResults *b, const char *globs);
gboolean builds_differ_only_in_bolt(const CellResults *a, const CellResults *b);
// The revision of `b`, or a flag of either, if it makes the two compile different source; or NULL.
const char *builds_find_other_source(const CellResults *a, const CellResults *b);

// Whether the cell's PGO was trained on the very run that is measured.
gboolean cell_is_trained_on_run(const WorkloadResults *workload, guint cell);

// What a loss is put down to. Only the first may be a compiler bug.
typedef enum {
    DUE_TO_COMPILER,
    DUE_TO_OTHER_SOURCE,
    DUE_TO_OTHER_REVISION,
    DUE_TO_BOLT,
    DUE_TO_OTHER_ENV,     // `flag` is a setting that only one has
    DUE_TO_OTHER_OPTIONS, // likewise, an option of the project's build
    DUE_TO_UNTRAINED,
    DUE_TO_SELDOM_TRAINED,
    DUE_TO_LOWER_LEVEL,
    DUE_TO_FLAG_ASKS,   // the slow cell has `flag`
    DUE_TO_FLAG_ALLOWS, // the base has it
    DUE_TO_INTERPOSITION,
} AttributionKind;

typedef struct {
    AttributionKind kind;
    const char *flag;
} Attribution;

// `root` is NULL when no cause was found.
Attribution builds_find_attribution(const WorkloadResults *workload, const Pair *pair,
                                    const Cause *root);
