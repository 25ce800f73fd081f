// The text of a bug report about an analysis's subject, for GitHub and for Bugzilla. It speaks to
// the maintainer alone.
#pragma once

#include "reports/analysis/bugs.h"
#include "reports/bug/tracker.h"

// Those that a maintainer needs most come first, and an archive that is too large loses the last.
typedef enum {
    ATTACHED_REDUCED,
    ATTACHED_TEST,
    ATTACHED_LISTING,
    ATTACHED_DETAILS,
    ATTACHED_COMMANDS,
    ATTACHED_PASS,
    ATTACHED_IR,
    ATTACHED_HOT_SOURCE,
    ATTACHED_PROFILE,
    ATTACHED_REPRODUCER,
    ATTACHED_OTHER_SOURCE,
    ATTACHMENT_KIND_COUNT,
} AttachmentKind;

// What a public bug report must not give away.
typedef struct {
    const char *work_folder; // becomes "."
    const char *home, *user, *host;
} Privacy;

typedef struct {
    const Analysis *analysis;
    const Diagnosis *diagnosis;
    const Bug *bug;                 // that it belongs to; may be NULL
    const GPtrArray *other_results; // Results of the same experiment on other machines
    const Reduction *reduction;     // may be NULL
    gboolean reduction_may_differ;  // it was edited, and is not shown to give the hot code still
    char **attached[ATTACHMENT_KIND_COUNT]; // paths in the folder; each list may be NULL
    AttachmentKind packed;                  // the kinds before it are in the archive
    const char *no_reproducer;              // why there is none, or NULL
    const char *target;                     // the slow compiler's; may be NULL
    const char *test_form, *test_cure;      // of ATTACHED_TEST
    // Of the variables that made a difference to the slow build; each list may be NULL:
    char **environment;        // NAME=VALUE of the listed ones
    char **unlisted_variables; // the names of the others
    char **untracked;          // attached files of the user's that git does not track; may be NULL
    Privacy privacy;
} Issue;

// To write about the issue in `document`.
Topic issue_topic(const Issue *issue, Document *document);
// What is attached of the kinds from `first` up to `end`, in words; NULL for nothing.
const char *say_attached(Document *document, const Issue *issue, AttachmentKind first,
                         AttachmentKind end);

// Callers own these. Each text fits one comment of its tracker.
char *issue_title(const Issue *issue);
char *issue_markdown(const Issue *issue);
char *issue_bugzilla(const Issue *issue);
// All the evidence that the text has no room for, as plain text.
char *issue_details(const Issue *issue);
// Any other text, without those names.
char *privacy_scrub(const Privacy *privacy, const char *original);
// Before it is rendered, since wrapping and escaping could split a name.
void privacy_scrub_document(const Privacy *privacy, Document *document);

typedef struct {
    const char *folder;     // of the bug, as the user would type it
    gsize archive_bytes;    // 0 when none could be made
    gboolean lacks_checker; // FileCheck
    gboolean follows_why;   // whose answer has said some of it
} Delivery;

// What the reporter is told on the terminal: how to file it, and what to do first (advice.c). It
// keeps nothing of what it is given.
void advice_add(Document *document, const Issue *issue, const Delivery *delivery);
