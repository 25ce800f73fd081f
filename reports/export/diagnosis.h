// The JSON of why a cell is slower: its diagnosis, how its functions changed, and what searches
// found.
#pragma once

#include "reports/analysis/analysis.h"

#include <jansson.h>

json_t *export_diagnosis(const Analysis *analysis, const Diagnosis *diagnosis);
json_t *export_functions(const Analysis *analysis, const Diagnosis *diagnosis);
// An array of the answers of `bisect`. With a `pair`, only those about it.
json_t *export_searches(const Analysis *analysis, const Pair *pair);
