// Rounds of one workload's checked cells, within its budget and the runner's allowance. The
// schedule says which; each of these goes on from the readings that there are.
#pragma once

#include "matrix/stats/question.h"
#include "runners/measure/runner.h"

// Until the verdicts are settled, keeping back some of the budget. It notes what it found.
gboolean race_for_verdicts(Runner *runner, GError **error);
// Then the layout check, the size of the headline, and the verdicts that are still open.
gboolean race_for_report(Runner *runner, GError **error);
// Then, once all workloads have had those, the fresh rounds that a recommendation needs.
gboolean race_for_recommendation(Runner *runner, GError **error);
// A step of a search: its questions or, for NULL, the verdicts.
gboolean race_for_step(Runner *runner, const Questions *questions, GError **error);
