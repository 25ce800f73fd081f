// The text of a bug report about an analysis's subject, for GitHub and for Bugzilla.
#pragma once

#include "reports/analysis/analysis.h"
#include "reports/bug/privacy.h"

typedef struct {
    const Analysis *analysis;
    const GPtrArray *other_results; // Results of the same experiment on other machines
    const GPtrArray *attachments;   // their names
    const char *no_reproducer;      // why there is none, or NULL
    const char *banners[2];         // `compiler -v` of the base and the cell; may be NULL
    Privacy privacy;
} Issue;

// Callers own these. Each text fits one comment of its tracker.
char *issue_title(const Issue *issue);
char *issue_markdown(const Issue *issue);
char *issue_bugzilla(const Issue *issue);
