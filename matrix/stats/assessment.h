// What a workload's readings show at this moment. It is a pure function of the records, so the
// stopping rule during a run and a report made years later come to the same verdicts.
#pragma once

#include "matrix/stats/comparison.h"

// Borrows `results`. A new trial or status calls for a new assessment.
Assessment *assessment_new(const Results *results, guint workload);
void assessment_free(Assessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_free)
