// The JSON of a history and of several machines. The caller checks `out` for errors.
#pragma once

#include "reports/analysis/tracks.h"

#include <stdio.h>

void json_write_history(FILE *out, const History *history);
void json_write_machines(FILE *out, const SideBySide *sides);
