// "What should we ship?", on the report's first screen.
#pragma once

#include "reports/analysis/choice.h"
#include "reports/pages/phrases.h"

// `page` may be that of any workload.
void recommendation_add(const Page *page, const Recommendation *recommendation);
// Why there is none, as a clause.
const char *recommendation_say_problem(ChoiceProblem problem);
