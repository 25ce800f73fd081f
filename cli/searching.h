// One search about a subject, as `bisect` and `why` both make it.
#pragma once

#include "cli/subject.h"
#include "runners/search/kinds.h"

// Returns the search's number, or NO_INDEX.
int searching_run(const SearchRequest *request, const Subject *subject, const char *folder,
                  GError **error);
