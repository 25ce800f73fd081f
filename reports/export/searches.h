// The answers of `bisect`, as JSON.
#pragma once

#include <jansson.h>

#include "reports/analysis/analysis.h"

// An array. With a `pair`, only those about it.
json_t *export_searches(const Analysis *analysis, const Pair *pair);
// A flag that removes a loss but gives something up; null for NULL.
json_t *export_riskier(const WorkloadResults *workload, const Culprit *flag);
