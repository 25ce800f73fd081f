// The records that open a run: the experiment, the machine, and how each build went.
#pragma once

#include "matrix/store/store.h"
#include "runners/campaign/plan.h"
#include "runners/perf/sampler.h"

// The settings, cells and commands, apart from what is built and how long to measure.
void opening_add_experiment(GChecksum *sum, const Experiment *experiment);
// Digests all that a reading depends on: the binaries, commands, inputs, settings and machine.
char *opening_subject(const Plan *plan);
// That, and after it how long to measure.
char *opening_fingerprint(const Plan *plan, const char *subject);
// Of a run that starts now, without its machine. It borrows the arguments' text.
RunRecord opening_run_record(const Experiment *experiment, const char *fingerprint,
                             const char *invocation);
// Starts a new run in the store.
gboolean opening_store(Store *store, const Plan *plan, const Pinning *pinning, SamplerMode sampler,
                       const char *fingerprint, const char *invocation, GError **error);
