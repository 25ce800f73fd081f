// The JSON of the machines that measured a run. Callers own the values.
#pragma once

#include "reports/analysis/analysis.h"

#include <jansson.h>

// The run's `host`. On a cluster, a field in which the nodes differ is null.
json_t *export_shared_host(const GPtrArray *analyses);
// An object with a workload's `lost`, `node` and `host`.
json_t *export_origin(const Analysis *analysis);
