// Questions about one cell's profile and remarks. Names are compared as text.
#pragma once

#include "matrix/results/results.h"

gint64 profile_samples(const GArray *profile);
// Without those that the kernel dropped, which say nothing of where the time went.
gint64 profile_kept_samples(const GArray *profile);
// ProfileRow, borrowed: all but that of the dropped samples.
GPtrArray *profile_hottest_first(const GArray *profile);
// Whether inlined code in the program itself could be told apart.
gboolean profile_has_debug_info(const GArray *profile);
// Of the samples: those in stripped code.
double profile_unnamed_share(const GArray *profile);

// Whether the cell's profile of that function was all zeros. No `file` matches any.
gboolean function_is_untrained(const CellResults *cell, const char *name, const char *file);
// Of the samples in a function's own body or in its own lines elsewhere, the share in the first.
// NAN when it has neither.
double function_called_share(const CellResults *cell, const char *name);
// How many of a function's bodies were specialised for constant arguments.
guint function_count_specialised(const CellResults *cell, const char *name);
