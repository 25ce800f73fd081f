// Gathers the attachments of a bug, which come from both the reports and the runners.
#pragma once

#include "reports/bug/issue.h"
#include "runners/reproducer/suite_test.h"

typedef struct {
    Issue issue;
    const char *folder; // absolute; where the files are written
    Reduction edited;   // the user's own version of the reduced case, if any; it owns its text
    char *target;
    char **unlisted; // NAME=VALUE of the variables to mask in code
    SuiteTest test;
    GError *no_reproducer;
} Bundle;

// Writes them into the bundle's folder, and lists them in its issue.
gboolean bundle_gather(Bundle *bundle, const char *results_folder, GError **error);
// Takes `text`.
gboolean bundle_put(const Bundle *bundle, const char *name, char *text, GError **error);
void bundle_clear(Bundle *bundle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bundle, bundle_clear)
