// Gathers the attachments of a bug, which come from both the reports and the runners.
#pragma once

#include "reports/bug/issue.h"
#include "runners/process/outbox.h"
#include "runners/reproducer/suite_test.h"

typedef struct {
    Issue issue;
    Outbox *outbox;   // in which the files are staged
    Reduction edited; // the user's own version of the reduced case, if any; it owns its text
    char **unlisted;  // NAME=VALUE of the variables to mask in code
    SuiteTest test;
    GError *error; // the first, after which nothing more is written
} Bundle;

// Stages them, and lists them in the bundle's issue.
gboolean bundle_gather(Bundle *bundle, const char *results_folder, GError **error);
void bundle_clear(Bundle *bundle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bundle, bundle_clear)
