// The JSON of why a cell is slower, and of how its functions changed.
#pragma once

#include "reports/analysis/analysis.h"

#include <jansson.h>

json_t *export_diagnosis(const Analysis *analysis, const Diagnosis *diagnosis);
json_t *export_functions(const Analysis *analysis, const Diagnosis *diagnosis);
