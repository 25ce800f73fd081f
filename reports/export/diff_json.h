// The JSON of `optmatrix diff`, as docs/diff.md describes it.
#pragma once

#include "reports/analysis/diff.h"

#include <stdio.h>

// The caller checks `out` for errors.
void json_write_diff(FILE *out, const Diff *diff);
