// What training recorded, function by function. A build that asks for it has its profile listed
// once training ends, and cut down if its recipe names a subset.
#pragma once

#include "runners/builds/build.h"

// Interned strings.
typedef struct {
    const char *name; // as people read it; with GCC 8, which cannot split a file's profile, a file
    const char *file; // from the project or the root, if below that; "" if the profile does not say
    guint64 peak;     // its largest count; 0 when training never reached it
} TrainedFunction;

// "name (file)", as a recipe's subset spells it. Interned.
const char *trained_function_id(const TrainedFunction *function);
// For a family's `sift_profile`: notes the function, and returns whether its record stays.
gboolean training_note(const Build *build, GArray *functions, const char *symbol, const char *path,
                       guint64 peak);
// Whether the build's subset, if any, has this id.
gboolean training_keeps(const Build *build, const char *id);

gboolean training_sift(Build *build, GError **error);
// TrainedFunction, each once, from a finished build; none if it was not asked to list them.
GArray *training_functions(const Build *build);
