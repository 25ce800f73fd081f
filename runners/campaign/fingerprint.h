// Digests of what readings depend on, which say whether a stored run can be gone on with.
#pragma once

#include "runners/campaign/plan.h"

typedef struct {
    char *setting;   // the machine, the way of measuring, and what the cells' names stand for
    char **subjects; // for each workload: that, and its commands, binaries and inputs
    char *scope;     // starts with `setting`, and has the workloads' names
    char *whole;     // starts with `scope`; has all of the above, and how long to measure
} Fingerprint;

DEFINE_CLEAR(Fingerprint, fingerprint_clear, setting, subjects, scope, whole)

Fingerprint fingerprint_of(const Plan *plan);
// The settings, cells and commands, apart from what is built and how long to measure.
void fingerprint_add_experiment(GChecksum *sum, const Experiment *experiment);
