// One search about a subject, as `bisect` and `why` both make it.
#pragma once

#include "cli/subject.h"
#include "runners/search/repository.h"

typedef struct {
    SearchKind kind;
    double budget_seconds;         // 0 for none
    const char *const *candidates; // for a cure; may be NULL
    const char *const *compilers;  // for SEARCH_COMPILERS
    const Repository *repository;  // for SEARCH_COMMITS
    Interval loss; // as a search has just seen it beyond doubt; all 0 to time the two cells again
    gboolean only_large_steps; // between compilers
} SearchRequest;

// Returns the search's number, or NO_INDEX.
int searching_run(const SearchRequest *request, const Subject *subject, const char *folder,
                  GError **error);
