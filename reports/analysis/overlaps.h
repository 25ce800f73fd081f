// One loss, reached by several steps. When -O3 implies a harmful flag, the flag is a regression at
// -O2 and -O3 is one without the flag. Such losses do not add up: both lead from one group of
// equally fast cells to one group of equally slow ones.
#pragma once

#include "reports/analysis/findings.h"

// Moves each such regression into the `overlaps` of the strongest of its kind.
// `diagnoses` is as for diagnosis_once.
void overlaps_merge(GPtrArray *findings, const Assessment *assessment, GPtrArray *diagnoses);
