// The stages of measuring one workload, in their order. Each goes on from the records that there
// are. Rounds keep within the workload's budget and the runner's allowance.
#pragma once

#include "matrix/stats/question.h"
#include "runners/binary/object.h"
#include "runners/measure/runner.h"

// The first run of every binary (verify.c). It checks the output before any timing counts, warms
// the caches, and sees whether the program has threads. No cell is pending afterwards.
gboolean verify_cells(Runner *runner, GError **error);

// Rounds (race.c). In a suite, first the few that show which workloads may have lost.
gboolean race_for_quick_look(Runner *runner, GError **error);
// Until the verdicts are settled, keeping back some of the budget.
gboolean race_for_verdicts(Runner *runner, GError **error);
// Then the layout check, the size of the headline, and the verdicts that are still open.
gboolean race_for_report(Runner *runner, GError **error);
// Then, once all workloads have had those, the fresh rounds that a recommendation needs.
gboolean race_for_recommendation(Runner *runner, GError **error);
// A step of a search: its questions or, for NULL, the verdicts.
gboolean race_for_step(Runner *runner, const Questions *questions, GError **error);

// Profiles each working binary that has no profile yet (profile.c). That takes runs of its own:
// sampling costs a few percent, too much for a timed run.
gboolean profile_cells(Runner *runner, GError **error);
// What counts as its own code in a profile. The strings are interned.
Program program_of_build(const Build *build);
