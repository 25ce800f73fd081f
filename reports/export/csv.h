// Every reading as a row of RFC 4180 CSV, as docs/suites.md describes it.
#pragma once

#include "reports/analysis/tracks.h"

#include <stdio.h>

// `machines` holds a Machine for each results folder. The caller checks `out` for errors.
void csv_write_readings(FILE *out, const GPtrArray *machines);
