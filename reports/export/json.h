// report.json, as docs/json.md describes it. It is written a piece at a time, so that a large
// matrix needs little memory.
#pragma once

#include "reports/analysis/analysis.h"

#include <stdio.h>

enum { JSON_SCHEMA = 1 };

// `analyses` has one Analysis for each workload. `bugs` are the BugEntry of the results folder, or
// NULL where those are not known. The caller checks `out` for errors.
void json_write_report(FILE *out, const GPtrArray *analyses, const GPtrArray *bugs);
