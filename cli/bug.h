// The folder of the bug about an analysis's subject: DIR/bugs/NAME.
#pragma once

#include "reports/analysis/analysis.h"
#include "reports/document/document.h"

// Writes just its reduced case, and makes DIR/reduced lead there.
gboolean bug_write_reduction(const Analysis *analysis, const char *results_folder, GError **error);
// Writes all of it and the reports, makes DIR/bug lead there, and returns the bug's title. What the
// reporter should know is added to `advice`. `others` are the Results of the same experiment on
// other machines; `why` has none, and gives NULL.
char *bug_write(const Analysis *analysis, const GPtrArray *others, const char *results_folder,
                Document *advice, GError **error);
