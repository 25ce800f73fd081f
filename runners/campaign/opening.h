// Opens a run in the store: a new one, with the experiment, the machine and how each build went; or
// the latest, to resume it or add to it.
#pragma once

#include "runners/campaign/plan.h"
#include "runners/measure/runner.h"

typedef struct {
    // As in a Campaign.
    const Plan *plan;
    Store *store;
    const Progress *progress;
    const char *invocation;
    gboolean more, is_step;

    Pinning *pinning;          // where it measures
    gboolean stays_unfinished; // this is a part, and another command has yet to finish the run
    GArray *earlier;           // what the run before found, of the same binaries
} Opening;

DEFINE_CLEAR(Opening, opening_clear, (pinning, pinning_free), earlier)

// Sets the rest of `opening`, and each runner's `index`.
gboolean opening_begin(Opening *opening, Runner *runners, GError **error);
// Once the run has all of its entries.
void opening_put_earlier(const Opening *opening);

// Of a run that starts now, without its machine. It borrows the arguments' text.
RunRecord opening_run_record(const Experiment *experiment, const char *fingerprint,
                             const char *invocation);
