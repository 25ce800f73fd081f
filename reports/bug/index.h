// The bugs that a results folder holds, for bugs/README.md and the JSON.
#pragma once

#include "reports/bug/issue.h"

// The later ones are the better.
typedef enum { BUG_NOT_THE_COMPILERS, BUG_UNPROVEN, BUG_PROVEN, BUG_REDUCED } BugState;

typedef struct {
    char *folder; // "bugs/NAME"
    char *title;
    char **workloads; // that it affects
    char *run;        // when the experiment run that found it was started
    double ratio;
    BugState state;
} BugEntry;

void bug_entry_free(BugEntry *entry);
// Sorts a GPtrArray of them, best first.
int bug_entries_compare(gconstpointer a, gconstpointer b);
gboolean bug_entry_is_of(const BugEntry *entry, const Results *results);

// "bugs/NAME": the same whenever the analysis has that subject, and another for any other.
char *bug_folder_name(const Analysis *analysis);
BugState bug_state(const Issue *issue);
// `entries` are sorted BugEntry, and `results` the latest run. It borrows from the entries.
Document *bug_index_document(const GPtrArray *entries, const Results *results);
