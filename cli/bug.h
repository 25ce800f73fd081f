// The folder of the bug about an analysis's subject: DIR/bugs/NAME.
#pragma once

#include "cli/subject.h"
#include "reports/document/document.h"

// Reduces for up to `seconds`, unless that is finished, writes just the reduced case, and makes
// DIR/reduced lead there. Running out of time is no error.
gboolean bug_reduce(Subject *subject, double seconds, GError **error);
// Writes all of it and the reports, makes DIR/bug lead there, and returns the bug's title. What the
// reporter should know is added to `advice`. `others` are the Results of the same experiment on
// other machines; `why` has none, and gives NULL.
char *bug_write(const Subject *subject, const GPtrArray *others, Document *advice, GError **error);
