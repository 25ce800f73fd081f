// The folder of the bug about an analysis's subject: DIR/bugs/NAME.
#pragma once

#include "cli/subject.h"
#include "reports/analysis/bugs.h"
#include "reports/document/document.h"

// Reduces for up to `seconds`, unless that is finished, writes just the reduced case, and makes
// DIR/reduced lead there. Running out of time is no error.
gboolean bug_reduce(Subject *subject, double seconds, gboolean is_brief, GError **error);
// Writes all of it, makes DIR/bug lead there, and returns the title. `bug` is the one that the
// subject belongs to. What the reporter should know is added to `advice`, unless that is NULL.
// `others` are the Results of the same experiment on other machines; `why` has none, and gives
// NULL.
char *bug_write(const Subject *subject, const Bug *bug, const GPtrArray *others, Document *advice,
                GError **error);
// Removes the folders of the bug's other losses, unless the user has changed anything in them.
gboolean bug_remove_other_folders(const Subject *subject, const Bug *bug, GError **error);
