// The JSON that spans workloads, as docs/suites.md describes it.
#pragma once

#include "reports/analysis/analysis.h"

#include <jansson.h>

// The run's `suite`; null for one workload. The caller owns it.
json_t *export_suite(const GPtrArray *analyses);
// The run's `recommendation`, or null. Likewise.
json_t *export_recommendation(const GPtrArray *analyses);
